"""What the graph's queries give back."""

import re
from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple

NODE_KINDS = ("file", "module", "class", "function", "method", "property", "test", "heading", "key", "rationale")
EDGE_KINDS = ("calls", "inherits", "decorated_by", "references", "imports", "links", "contains")

_NAME_BITS = 40


class Damaged(Exception):
    """The store holds something that no scan wrote."""


class Node(NamedTuple):
    number: int
    """Stays the same for as long as the file exists. It means nothing outside one store."""
    kind: str
    name: str
    """Dotted within its file. A file's own node has its path."""
    file: str
    line: int
    end_line: int
    complexity: int
    doc: str
    role: str
    """Of its file: `code`, `test`, `doc` or `data`."""

    @property
    def file_number(self) -> int:
        return self.number >> _NAME_BITS

    @property
    def details(self) -> dict[str, str | int]:
        """What exports and JSON say of it, beside its id, kind and name."""
        optional: dict[str, str | int] = {"complexity": self.complexity, "doc": self.doc}
        place: dict[str, str | int] = {"file": self.file, "line": self.line, "end_line": self.end_line}
        return place | {key: value for key, value in optional.items() if value}

    @property
    def id(self) -> str:
        return self.file if self.kind == "file" else f"{self.file}::{self.name}"


@dataclass(frozen=True)
class Link:
    """An edge, seen from one end: `node` is the other. `line` is in the file that the edge leaves."""

    kind: str
    node: Node
    line: int
    outgoing: bool


@dataclass(frozen=True)
class Page:
    links: list[Link]
    total: int


@dataclass(frozen=True)
class Scan:
    files: int
    read: int = 0
    removed: int = 0
    resolved: int = 0


def as_written(name: str) -> str:
    """Without the `~2` that tells a local definition from an earlier one of its name."""
    return re.sub(r"~\d+(?=\.|$)", "", name) if "~" in name else name


def leaf_of(name: str) -> str:
    return as_written(name.rpartition(".")[2])


def node_number(file: int, name: str) -> int:
    """A file's nodes have neighbouring numbers, and edges into a file survive its being read again."""
    digest = blake2b(name.encode(), digest_size=_NAME_BITS // 8).digest() if name else b""
    return file << _NAME_BITS | int.from_bytes(digest)


def numbers_of(file: int) -> tuple[int, int]:
    """The first and the last number that a node of the file can have."""
    return file << _NAME_BITS, ((file + 1) << _NAME_BITS) - 1


FILE_OF = f">> {_NAME_BITS}"
"""SQL that turns a node's number into its file's."""
