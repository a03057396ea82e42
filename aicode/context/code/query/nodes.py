"""Finds nodes by number, name or text, and reads the edges at one."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence

from aicode.context.code.database import TEXTS
from aicode.context.code.model import FILE_OF, Link, Node, Page, as_written, numbers_of
from aicode.context.search.fulltext import any_of
from aicode.errors import UsageError
from aicode.text import plain

COLUMNS = "n.number, n.kind, n.name, f.path, n.line, n.end_line, n.complexity, n.doc, f.role"
NODES = f"nodes n JOIN files f ON f.number = n.number {FILE_OF}"
IN_LIST = "IN (SELECT value FROM json_each(?))"
SYMBOLS = ("class", "function", "method", "property", "test")

_ROLE_WEIGHTS = {"code": 1, "test": 0.4, "doc": 0.4, "data": 0.4}  # tests and docs repeat a task's words
_CANDIDATES = 1500
_LISTED = 20


class Ambiguous(UsageError):
    def __init__(self, name: str, candidates: list[Node]) -> None:
        self.candidates = candidates
        lines = [f"  {node.id}  ({node.kind}, line {node.line})" for node in candidates[:_LISTED]]
        lines += [f"  … and {len(candidates) - _LISTED:,} more"] * (len(candidates) > _LISTED)
        super().__init__("\n".join([f"'{name}' could mean {len(candidates):,} things. Name one in full:", *lines]))


def as_list(values: Iterable[object]) -> str:
    """The parameter for `IN_LIST`."""
    return json.dumps(list(values))


def select(db: sqlite3.Connection, condition: str, *parameters: object) -> list[Node]:
    return list(map(Node._make, db.execute(f"SELECT {COLUMNS} FROM {NODES} WHERE {condition}", parameters)))


def numbered(db: sqlite3.Connection, numbers: Iterable[int]) -> dict[int, Node]:
    return {
        node.number: node
        for node in select(db, f"n.number {IN_LIST} ORDER BY f.path, n.line, n.name", as_list(numbers))
    }


def current(db: sqlite3.Connection, node: Node) -> Node | None:
    file = db.execute("SELECT number FROM files WHERE path = ?", [node.file]).fetchone()
    found = select(db, "n.number BETWEEN ? AND ? AND n.name = ?", *numbers_of(file[0]), node.name) if file else []
    return min(found, key=lambda each: each.number != node.number, default=None)


def find(db: sqlite3.Connection, name: str) -> Node:
    """By the end of an id or of a dotted name, which may start with its module. Symbols go before all else."""
    name = plain(name).removeprefix("./").removesuffix("()")
    if place := re.fullmatch(r"([^:]+\.\w+):(\d{1,9})(?::\d+)?", name):
        return _at(db, find(db, place[1]), int(place[2]))
    leaf = name.replace("::", ".").rpartition(".")[2]
    nodes = select(db, "instr(n.name, ?) ORDER BY f.path, n.line", leaf) if name else []
    dotted = f".{name.replace('::', '.')}"
    ends = [node for node in nodes if f"/{node.id}".endswith(f"/{name}") or _is_called(node, dotted)]
    constructor = f"{leaf}.{leaf}"
    symbols = [node for node in ends if node.kind in SYMBOLS and not node.name.endswith(constructor)]
    found = [node for node in nodes if node.id == name] or symbols or ends
    if len(found) > 1:
        raise Ambiguous(name, found)
    if not found:
        near = ", ".join(node.id for node in search(db, name, (), 3))
        advice = f"Nearest: {near}" if near else "Try `aicode graph search`."
        raise UsageError(f"Nothing is named '{name}'. {advice}")
    return found[0]


def _at(db: sqlite3.Connection, file: Node, line: int) -> Node:
    around = f"n.number BETWEEN ? AND ? AND ? BETWEEN n.line AND n.end_line AND n.kind {IN_LIST}"
    found = select(db, around, *numbers_of(file.file_number), line, as_list(SYMBOLS))
    return min(found, key=lambda node: (node.end_line - node.line, -len(node.name)), default=file)


def _is_called(node: Node, dotted: str) -> bool:
    module = node.file.rpartition(".")[0].removesuffix("/__init__")
    full = f".{module.replace('/', '.')}" + ("" if node.kind == "file" else f".{node.name}")
    return full.endswith(dotted) or as_written(full).endswith(dotted)


def search(db: sqlite3.Connection, text: str, kinds: Sequence[str], limit: int) -> list[Node]:
    """Names that hold every word, the closest first; then whatever else speaks of the words."""
    words = plain(text)[:200].split()[:8]
    if not words:
        return []
    escaped = [word.replace("\\", r"\\").replace("%", r"\%").replace("_", r"\_") for word in words]
    like = r"n.name LIKE ? ESCAPE '\'"
    of_kind = f"AND n.kind {IN_LIST}" if kinds else ""
    order = f"NOT ({like} OR {like}), f.role != 'code', n.kind = 'rationale', length(n.name), f.path, n.name"
    parameters = [*(f"%{word}%" for word in escaped), *[as_list(kinds)] * bool(kinds), escaped[-1], f"%.{escaped[-1]}"]
    found = select(db, f"{' AND '.join([like] * len(words))} {of_kind} ORDER BY {order} LIMIT ?", *parameters, limit)
    if len(found) < limit:
        found += [
            node for node, _ in _matching(db, text, min(20 * limit, _CANDIDATES)) if not kinds or node.kind in kinds
        ]
    return list(dict.fromkeys(found))[:limit]


def _matching(db: sqlite3.Connection, text: str, limit: int) -> list[tuple[Node, float]]:
    query = f"SELECT {COLUMNS}, score FROM ({TEXTS.best}) CROSS JOIN {NODES} WHERE n.number = id"
    scored = [
        (node := Node._make(row[:-1]), row[-1] * _ROLE_WEIGHTS[node.role])
        for row in db.execute(query, [any_of(text), limit])
    ]
    return sorted(scored, key=lambda each: (-each[1], each[0].id))


def locate(db: sqlite3.Connection, text: str, limit: int) -> list[tuple[str, float]]:
    """Files, by their symbols, each worth half the one before."""
    scores = defaultdict(list)
    for node, score in _matching(db, text, _CANDIDATES):
        scores[node.file].append(score)
    totals = {file: sum(score * 0.5**rank for rank, score in enumerate(best)) for file, best in scores.items()}
    return sorted(totals.items(), key=lambda each: (-each[1], each[0]))[:limit]


def links(
    db: sqlite3.Connection,
    numbers: Sequence[int],
    *,
    outgoing: bool,
    kinds: Sequence[str],
    node_kinds: Sequence[str],
    offset: int,
    limit: int,
) -> Page:
    near, far = ("source", "target") if outgoing else ("target", "source")
    filters = {f"e.{near}": numbers, "e.kind": kinds, "n.kind": node_kinds}
    where = " AND ".join(f"{column} {IN_LIST}" for column, values in filters.items() if values)
    source = f"FROM edges e CROSS JOIN {NODES} WHERE n.number = e.{far} AND {where}"
    parameters = [as_list(values) for values in filters.values() if values]
    order = "ORDER BY e.kind, f.role != 'code', f.path, n.line, n.name LIMIT ? OFFSET ?"
    rows = db.execute(f"SELECT e.kind, e.line, {COLUMNS} {source} {order}", [*parameters, limit, offset])
    found = [Link(kind, Node._make(node), line, outgoing) for kind, line, *node in rows]
    return Page(found, db.execute(f"SELECT count(*) {source}", parameters).fetchone()[0])
