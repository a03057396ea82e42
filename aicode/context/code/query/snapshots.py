"""Named copies of a graph, to compare with later."""

import gzip
import json
import os
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from aicode.config.paths import data_folder, folder_id
from aicode.context.exports.shape import Graph
from aicode.errors import UsageError, suggest


@dataclass(frozen=True)
class Difference:
    added_nodes: list[str]
    removed_nodes: list[str]
    added_edges: list[tuple[str, str, str]]
    removed_edges: list[tuple[str, str, str]]
    complexity: list[tuple[str, int, int]]
    """Functions whose complexity changed, with the old and the new."""


class Snapshots:
    """They cannot be made again, so they are kept with the user's data and not in the cache."""

    def __init__(self, root: Path) -> None:
        self._folder = data_folder("graph-snapshots", folder_id(root))

    def names(self) -> list[str]:
        """Oldest first."""
        return [file.stem for file in sorted(self._folder.glob("*.gz"), key=lambda file: file.stat().st_mtime_ns)]

    def save(self, name: str, graph: Graph) -> None:
        if not re.fullmatch(r"\w[\w.:-]{0,99}", name, re.ASCII):
            raise UsageError(f"'{name}' cannot name a snapshot. Use up to 100 letters, digits, dots and dashes.")
        draft = self._folder / f"{os.getpid()}.draft"
        draft.write_bytes(gzip.compress(json.dumps(_essence(graph)).encode(), 3))
        draft.replace(self._folder / f"{name}.gz")

    def compare(self, old: str | None, new: str | Graph) -> Difference:
        """With no `old`, the latest snapshot."""
        if not (names := self.names()):
            raise UsageError("There is no snapshot yet. Take one: aicode graph snapshot")
        nodes_before, edges_before = self._load(old or names[-1])
        nodes, edges = self._load(new) if isinstance(new, str) else _essence(new)
        before, after = set(edges_before), set(edges)
        return Difference(
            sorted(nodes.keys() - nodes_before.keys()),
            sorted(nodes_before.keys() - nodes.keys()),
            sorted(after - before),
            sorted(before - after),
            [(key, nodes_before[key], now) for key, now in nodes.items() if nodes_before.get(key, now) != now],
        )

    def _load(self, name: str) -> tuple[dict[str, int], list[tuple[str, str, str]]]:
        if name not in self.names():
            raise UsageError(f"There is no snapshot '{name}'. {suggest(name, self.names())}")
        try:
            nodes, edges = json.loads(gzip.decompress((self._folder / f"{name}.gz").read_bytes()))
        except (OSError, EOFError, ValueError, zlib.error):
            raise UsageError(f"The snapshot '{name}' is damaged. Take it again.") from None
        return nodes, [(source, target, kind) for source, target, kind in edges]


def _essence(graph: Graph) -> tuple[dict[str, int], list[tuple[str, str, str]]]:
    return {node.id: int(node.details.get("complexity", 0)) for node in graph.nodes}, list(graph.edges)
