"""The nodes and edges that every exporter takes, whichever graph they come from."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

_PALETTE = "#4e79a7 #f28e2b #59a14f #e15759 #76b7b2 #edc948 #b07aa1 #ff9da7 #9c755f #bab0ac".split()  # noqa: SIM905


class Vertex(NamedTuple):
    id: str
    kind: str
    name: str
    group: str
    """What it is listed under, such as its file. Slashes make a hierarchy."""
    details: Mapping[str, str | int]


class Edge(NamedTuple):
    source: str
    target: str
    kind: str


@dataclass(frozen=True)
class Graph:
    title: str
    nodes: list[Vertex]
    edges: list[Edge]

    def leaving(self) -> Mapping[str, list[Edge]]:
        found = defaultdict(list)
        for edge in self.edges:
            found[edge.source].append(edge)
        return found

    def colours(self) -> dict[str, str]:
        """For each kind of node, as `#rrggbb`."""
        return dict(zip(sorted({node.kind for node in self.nodes}), cycle(_PALETTE)))
