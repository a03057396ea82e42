"""The code graph of one folder, as the app, the command line and servers use it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from aicode.context.code.cache import Cache, Progress
from aicode.context.code.model import Link, Node, Page, Scan
from aicode.context.code.query import nodes, overview, reach
from aicode.context.code.query.reach import Change, Impact, Ranges
from aicode.text import visible

if TYPE_CHECKING:
    import sqlite3

    from aicode.context.code.versions import Version
    from aicode.context.exports.shape import Graph


class CodeGraph:
    """Any thread may call any method. Queries answer from the last `refresh`, and go on while one runs."""

    def __init__(self, root: Path, *, store: Path | None = None) -> None:
        self.root = root.resolve()
        self._cache = Cache(self.root, store)
        self.store = self._cache.file

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cache.close()

    def refresh(
        self, progress: Progress | None = None, *, workers: int | None = None, most_files: int | None = None
    ) -> Scan:
        """`most_files` puts off new files beyond that many until the next refresh."""
        return self._cache.refresh(progress, workers, most_files)

    def find(self, name: str) -> Node:
        """Raises `UsageError` if there is none, and `Ambiguous`, with the candidates, if there are several."""
        return self._cache.ask(lambda db: nodes.find(db, name.removeprefix(f"{self.root}/")))

    def current(self, node: Node) -> Node | None:
        """A node from before a refresh, as it is now. None if it has gone."""
        return self._cache.ask(lambda db: nodes.current(db, node))

    def search(self, text: str, *, kinds: Sequence[str] = (), limit: int = 20) -> list[Node]:
        return self._cache.ask(lambda db: nodes.search(db, text, kinds, limit))

    def locate(self, task: str, *, limit: int = 20) -> list[tuple[str, float]]:
        """Files and their scores, best first."""
        return self._cache.ask(lambda db: nodes.locate(db, task, limit))

    def links(
        self,
        node: Node,
        *,
        outgoing: bool,
        kinds: Sequence[str] = (),
        node_kinds: Sequence[str] = (),
        offset: int = 0,
        limit: int = -1,
    ) -> Page:
        """The edges that leave the node or arrive at it. Empty filters let everything through."""
        numbers = reach.aliases(node) if not outgoing and tuple(kinds) == ("calls",) else [node.number]
        return self._cache.ask(
            lambda db: nodes.links(
                db, numbers, outgoing=outgoing, kinds=kinds, node_kinds=node_kinds, offset=offset, limit=limit
            )
        )

    def source(self, node: Node) -> str:
        """Its lines as they are on disk now, safe to show. Empty if the file has gone."""
        from aicode.context.code.reading import LARGEST

        try:
            with (self.root / node.file).open("rb") as file:
                lines = file.read(LARGEST).decode("utf-8-sig", "replace").split("\n")
        except OSError:
            return ""
        return visible("\n".join(line.removesuffix("\r") for line in lines[node.line - 1 : node.end_line]))

    def path(self, start: Node, end: Node) -> list[Link] | None:
        return self._cache.ask(lambda db: reach.path(db, start, end))

    def impact(self, of: Node | Ranges, *, depth: int | None = None) -> Impact:
        """What depends on a symbol, a file or some changed lines, and which tests reach it."""
        if isinstance(of, Node):
            return self._cache.ask(lambda db: reach.impact(db, reach.with_contents(db, of), depth))
        return self._cache.ask(lambda db: reach.impact(db, reach.touched(db, of), depth))

    def change_at(self, version: Version, ranges: Ranges, progress: Progress = lambda *_: None) -> Change:
        """For a commit that is not checked out. Only files that differ are read, and nothing of it is stored."""
        from aicode.context.code.versions import turn_into

        def question(db: sqlite3.Connection) -> Change:
            turn_into(db, self.root, version, ranges, progress)
            return reach.change(db, ranges)

        self.refresh(progress)
        return self._cache.suppose(question, progress)

    def skipped(self) -> dict[str, str]:
        """Paths that were left out or read in part, with the reason."""
        return self._cache.ask(lambda db: overview.skipped(db, self._cache.unlisted))

    def stats(self) -> overview.Stats:
        return self._cache.ask(lambda db: overview.stats(db, self._cache.unlisted))

    def god_nodes(self, limit: int = 20) -> list[overview.GodNode]:
        return self._cache.ask(lambda db: overview.god_nodes(db, limit))

    def hotspots(self, limit: int = 20) -> list[overview.Hotspot]:
        from aicode.context.code.query.history import churn

        commits = churn(self.root)
        return self._cache.ask(lambda db: overview.hotspots(db, commits, limit))

    def communities(self) -> list[overview.Community]:
        return self._cache.ask(overview.communities)

    def whole(self) -> Graph:
        """Everything, in the shape that the exporters take."""
        return self._cache.ask(lambda db: overview.whole(db, visible(self.root.name)))


def project_root(folder: Path) -> Path:
    """The top of the checkout around a folder, or else the folder."""
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
