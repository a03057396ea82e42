"""Reads one file into everything that the store keeps about it."""

import codecs
from collections.abc import Iterator
from hashlib import sha1
from pathlib import Path

import msgspec

from aicode.context.code.facts import FUNCTIONS, SHARED, UNNAMED, Scope
from aicode.context.code.languages import reader_of, role_of
from aicode.context.code.languages.frameworks import frameworks_in
from aicode.context.code.languages.outline import Outline, TooDeep
from aicode.context.code.model import node_number
from aicode.context.code.packing import pack
from aicode.context.search.tokens import terms

LARGEST = 2_000_000
_LARGEST_DATA = 200_000
_LONGEST_MEAN_LINE = 300


class Job(msgspec.Struct, array_like=True):
    path: str
    number: int
    digest: bytes
    """Of the content that is stored, if any."""


class Reading(msgspec.Struct, array_like=True, gc=False):
    digest: bytes
    facts: bytes = b""
    """Empty if the content is the one that is stored."""
    problem: str = ""
    lines: int = 0
    frameworks: str = ""
    nodes: list[tuple[int, str, str, int, int, int, str]] = []
    texts: list[tuple[int, str, str, str]] = []
    shared: list[str] = []


class Reader:
    def __init__(self, root: Path) -> None:
        self._root = root

    def read(self, job: Job) -> Reading:
        try:
            with (self._root / job.path).open("rb") as file:
                source = file.read(LARGEST + 1)
        except OSError as error:
            return skipped(job, f"unreadable: {error.strerror}")
        digest = sha1(b"blob %d\0%b" % (len(source), source), usedforsecurity=False).digest()  # git's id for it
        source = source.removeprefix(codecs.BOM_UTF8)
        if digest == job.digest:
            return Reading(digest)
        if reason := _reason_to_skip(job.path, source):
            return skipped(job, reason, digest)
        outline = reader_of(job.path)(job.path, source)
        outline.project = self._root.name
        try:
            outline.read()
        except (TooDeep, RecursionError):
            return skipped(job, "nested too deeply", digest)
        except Exception:  # a tree recovered from errors can have any shape, and one file must not stop a scan
            return skipped(job, "the reader failed", digest)
        outline.problem = outline.problem and f"partly read: {outline.problem}"
        return _reading(job, outline, digest)


def skipped(job: Job, reason: str, digest: bytes = b"") -> Reading:
    """The file keeps its own node, so that imports of it still show."""
    outline = Outline(job.path, b"")
    outline.problem = reason
    return _reading(job, outline, digest)


def _reason_to_skip(path: str, source: bytes) -> str:
    role = role_of(path)
    if len(source) >= (_LARGEST_DATA if role == "data" else LARGEST - 3):
        return "too large"
    if b"\0" in source[:8000]:
        return "binary"
    is_dense = len(source) > 5000 and len(source) > _LONGEST_MEAN_LINE * (source.count(b"\n") + 1)
    return "minified" if role != "doc" and (is_dense or path.endswith(".min.js")) else ""


def _reading(job: Job, outline: Outline, digest: bytes) -> Reading:
    scopes = outline.facts.scopes
    named = [scope for scope in scopes.values() if scope.kind not in UNNAMED]
    longest = {
        scope.name: scope for scope in sorted(named, key=lambda each: (each.kind == "file", each.end - each.line))
    }
    bodies: dict[str, list[str]] = {}
    for name, text in _own_text(named, outline.source.decode(errors="replace").split("\n")):
        bodies.setdefault(name, []).append(text)
    reading = Reading(digest, pack(outline.facts), outline.problem, outline.top.end, frameworks_in(outline.modules))
    path_terms = terms(job.path.rpartition(".")[0])
    for number, scope in sorted({node_number(job.number, name): each for name, each in longest.items()}.items()):
        name = scope.name
        complexity = 1 + outline.branches[name] if scope.kind in FUNCTIONS else 0
        doc = outline.docs.get(name, "")
        reading.nodes.append((number, scope.kind, name or job.path, scope.line, scope.end, complexity, doc))
        if name in bodies:
            reading.texts.append((number, path_terms, terms(name), terms("\n".join(bodies[name]))))
    reading.shared = list(scopes[SHARED].names) if SHARED in scopes else []
    return reading


def _own_text(scopes: list[Scope], lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each line, under the name of the innermost definition that holds it."""
    definitions = [scope for scope in scopes if scope.kind not in ("rationale", "key")]
    around: list[Scope] = []
    done = 0
    for scope in [*sorted(definitions, key=lambda each: (each.line, -each.end)), None]:
        while around and (scope is None or around[-1].end < scope.line):
            ended = around.pop()
            yield ended.name, "\n".join(lines[done : ended.end])
            done = max(done, ended.end)
        if scope:
            if around:
                yield around[-1].name, "\n".join(lines[done : scope.line - 1])
            done = max(done, scope.line - 1)
            around.append(scope)
