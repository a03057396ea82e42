"""The nodes and edges of the memory, and the answers to a search."""

import hashlib
import re
import time
from typing import Literal, get_args

from msgspec import Struct

from aicode.text import counted, one_line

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
BROKE, BLOCKED, TASK, FIX = _LABELS = "A check broke: ", "A review blocked it: ", "The task was: ", "The fix: "
_LABEL = re.compile(f"^(?:{'|'.join(_LABELS)})", re.MULTILINE)
_TESTING = re.compile(r"AssertionError:?|\bassert\b|(?<![a-z])tests?[_:/]+")


class Node(Struct, frozen=True, kw_only=True):
    id: str
    type: NodeType
    text: str
    scope: Scope = "project"
    origin: Literal["user", "agent", "run", "note", "ingest"] = "user"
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
        return one_line(gist(self.text[:400]).partition("\n")[0], 100)

    @property
    def flags(self) -> list[str]:
        return ["global"] * (self.scope == "global") + ["stale"] * self.stale

    @property
    def facts(self) -> dict[str, str]:
        """For a reader."""
        advice = f"yes, confirmed by {'you' if self.confirmed == 'user' else self.confirmed}"
        facts = {
            "from": {"user": "you", "agent": "an agent", "run": f"run {self.source}" * bool(self.source)}.get(
                self.origin, self.source
            ),
            "added": day_of(self.created) + ", for all projects" * (self.scope == "global"),
            "advice": "no, stale: its files are gone" if self.stale else advice if self.confirmed else "no",
            "given to agents": f"{counted(self.uses, 'time')}, last on {day_of(self.used)}" if self.used else "",
            "files": ", ".join(self.files),
        }
        return {name: value for name, value in (self.details | facts).items() if value}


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

    @property
    def side(self) -> str:
        return "both" if len(self.found_by) > 1 else "".join(self.found_by)


class Found(Struct, frozen=True):
    hits: list[Hit]
    notices: list[str]
    """What held the search back, such as a missing model."""


class Filter(Struct, frozen=True, kw_only=True):
    types: tuple[NodeType, ...] = ()
    scope: Scope | None = None
    since: float | None = None
    until: float | None = None
    confirmed: bool = False


def mistake_text(problem: str, task: str, fix: str) -> str:
    """It stands alone, since it is all that a later agent is shown."""
    return f"{problem}\n{TASK}{task}\n{FIX}{fix}"


def unquoted(lesson: str) -> str:
    """Without the task that it was learned in."""
    return re.sub(f"\n{TASK}.*", "", lesson)


def gist(text: str) -> str:
    """With their labels, all mistakes would look like any task that speaks of tests."""
    return _LABEL.sub("", text)


def facets(text: str) -> list[str]:
    """What its vector is the mean of. A lesson's own task says most about when it applies, and would be drowned out."""
    before, _, after = text.partition(f"\n{TASK}")
    if not (task := after.partition("\n")[0]):
        return [text]
    return [_TESTING.sub("", gist(text)) if text.startswith((BROKE, BLOCKED)) else before, task]


def id_for(*key: object) -> str:
    """The same key always names the same node, so that learning twice adds nothing."""
    return hashlib.sha256(ascii(key).encode()).hexdigest()[:12]


def file_node(path: str, proposed_by: str = "") -> Node:
    return Node(id=id_for("file", path), type="file", text=path, origin="run", source=proposed_by)


def day_of(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))
