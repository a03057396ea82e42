"""The nodes and edges of the memory, and the answers to a search."""

import hashlib
from typing import Literal, get_args

from msgspec import Struct

from aicode.text import one_line

NodeType = Literal[
    "conversation", "task", "mistake", "pattern", "decision", "code_snippet", "preference", "file", "concept", "project"
]
EdgeType = Literal[
    "related_to", "caused_by", "fixed_by", "similar_to", "depends_on", "preceded_by", "followed_by", "learned_from",
    "used_in", "references", "derived_from", "evolved_into",
]  # fmt: skip
Scope = Literal["project", "global"]
Side = Literal["keyword", "semantic"]
Mode = Literal["hybrid", Side]
NODE_TYPES: tuple[NodeType, ...] = get_args(NodeType)
EDGE_TYPES: tuple[EdgeType, ...] = get_args(EdgeType)
LONGEST_TEXT = 100_000


class Node(Struct, frozen=True, kw_only=True):
    id: str
    type: NodeType
    text: str
    scope: Scope = "project"
    origin: Literal["user", "agent", "run", "note"] = "user"
    source: str = ""
    """The run or the note that it came from."""
    confirmed: Literal["", "checks", "user"] = ""
    """Only what has been confirmed is offered as advice."""
    created: float = 0
    updated: float = 0
    uses: int = 0
    used: float | None = None
    """When an agent was last given it."""
    details: dict[str, str] = {}
    files: tuple[str, ...] = ()
    """The files that it references. These two are worked out whenever it is read."""
    stale: bool = False

    @property
    def title(self) -> str:
        return one_line(self.text.partition("\n")[0])


class Edge(Struct, frozen=True):
    source: str
    type: EdgeType
    target: str


class Link(Struct, frozen=True):
    """An edge, seen from one of its ends."""

    type: EdgeType
    node: Node
    outgoing: bool


class Version(Struct, frozen=True):
    type: NodeType
    text: str
    written: float


class Hit(Struct, frozen=True):
    node: Node
    found_by: tuple[Side, ...]
    score: float


class Filter(Struct, frozen=True, kw_only=True):
    types: tuple[NodeType, ...] = ()
    scope: Scope | None = None
    since: float | None = None
    until: float | None = None
    confirmed: bool = False


def id_for(*key: object) -> str:
    """The same key always names the same node, so that learning twice adds nothing."""
    return hashlib.sha256(ascii(key).encode()).hexdigest()[:12]


def file_node(path: str) -> Node:
    return Node(id=id_for("file", path), type="file", text=path, origin="run")
