"""All that the explorer knows of code: its kinds, its lists, and where a node is to be found."""

from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from aicode.context.code.graph import CodeGraph
from aicode.context.code.model import EDGE_KINDS, NODE_KINDS, Link, Node
from aicode.text import counted
from aicode.widgets.actions import key_of
from aicode.widgets.ink import flat
from aicode.widgets.source_view import Excerpt
from aicode.widgets.wiring import Card

_LISTED = 100
KINDS = {"edge": EDGE_KINDS, "node": NODE_KINDS}


class Entry(NamedTuple):
    """A row of a list."""

    node: Node
    label: str
    note: str = ""
    members: Sequence["Entry"] = ()


class Overview(NamedTuple):
    read: Callable[[], list[Entry]]
    when_empty: str


class Code:
    def __init__(self, root: Path) -> None:
        self.graph = CodeGraph(root)

    @property
    def overviews(self) -> dict[str, Overview]:
        no_nodes = f"No symbols use each other yet. Press {key_of('search')} to find a file or a name."
        no_branch = f"No function has a branch yet. Press {key_of('next_tab')} for another list."
        return {
            "God nodes": Overview(self._god_nodes, no_nodes),
            "Hotspots": Overview(self._hotspots, no_branch),
            "Communities": Overview(self._communities, no_nodes),
        }

    def search(self, text: str, kinds: Sequence[str]) -> list[Entry]:
        return [_entry(node) for node in self.graph.search(text, kinds=kinds, limit=_LISTED // 2)]

    def path(self, start: Node, end: Node) -> list[Entry]:
        if (steps := self.graph.path(start, end)) is None:
            return []
        labels = (f"{f'─{s.kind}─▶' if s.outgoing else f'◀─{s.kind}─'} {s.node.name}" for s in steps)
        return [_entry(start), *(Entry(s.node, label) for s, label in zip(steps, labels, strict=True))]

    def excerpt(self, node: Node, link: Link | None) -> Excerpt:
        """What points to the node in the middle is shown at the line that does so."""
        line = link.line if link and not link.outgoing and node.line <= link.line <= node.end_line else node.line
        return Excerpt(node.file, node.line, self.graph.source(node), line)

    def _god_nodes(self) -> list[Entry]:
        found = self.graph.god_nodes(_LISTED)
        return [Entry(god.node, god.node.name, counted(god.incoming + god.outgoing, "use")) for god in found]

    def _hotspots(self) -> list[Entry]:
        return [Entry(spot.node, spot.node.name, f"score {spot.score}") for spot in self.graph.hotspots(_LISTED)]

    def _communities(self) -> list[Entry]:
        return [
            Entry(group.members[0], group.name, f"{len(group.members):,}", [*map(_entry, group.members)])
            for group in self.graph.communities()
        ]


def card(node: Node) -> Card:
    return Card(node.id, node.name, node.kind, "" if node.kind == "file" else PurePosixPath(node.file).name)


def task_about(node: Node) -> str:
    """The beginning of a task, for the user to finish."""
    return flat(f"In {node.file}: " if node.kind == "file" else f"In `{node.name}` ({node.file}:{node.line}): ")


def _entry(node: Node) -> Entry:
    return Entry(node, node.name, "" if node.kind == "file" else node.file)
