"""Follows edges: the path between two nodes, what depends on a change, and what no test reaches."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from aicode.context.code.languages import role_of
from aicode.context.code.model import Link, Node, node_number, numbers_of
from aicode.context.code.query.nodes import IN_LIST, SYMBOLS, as_list, numbered, select

Ranges = Mapping[str, Sequence[tuple[int, int]]]
"""For each file, the first and last line of each change, as the file is now."""

_WAS_READ = "(problem = '' OR problem LIKE 'partly read%')"
_USES = ("calls", "references", "inherits", "decorated_by")


@dataclass(frozen=True)
class Impact:
    changed: list[Node]
    dependents: list[tuple[Node, int]]
    """With the number of steps from the change, nearest first. Tests are listed apart."""
    tests: list[Node]


@dataclass(frozen=True)
class Change:
    symbols: list[Node]
    callers: dict[Node, list[Node]]
    untested: list[Node]
    """Changed functions with no chain of edges from any test, though one may run through code that is not followed.

    Properties are never listed, since most reads of one leave no edge.
    """
    unread: list[str]
    """Changed source files that are ignored or were skipped."""


def path(db: sqlite3.Connection, start: Node, end: Node) -> list[Link] | None:
    """The steps of a shortest path: along uses if there is one, else against them, else over any edges."""
    for directions in ((True,), (False,), (True, False)):
        came: dict[int, tuple[int, str, int, bool] | None] = {start.number: None}
        frontier = [start.number]
        while frontier and end.number not in came:
            known, frontier = as_list(frontier), []
            for outgoing in directions:
                near, far = ("source", "target") if outgoing else ("target", "source")
                kinds = "" if len(directions) == 2 else "AND kind != 'contains'"
                query = f"SELECT {far}, {near}, kind, line FROM edges WHERE {near} {IN_LIST} {kinds}"
                for number, previous, kind, line in db.execute(query, [known]):
                    if number not in came:
                        came[number] = (previous, kind, line, outgoing)
                        frontier.append(number)
        if end.number in came:
            steps, at = [], end.number
            while step := came[at]:
                steps.append(Link(step[1], numbered(db, [at])[at], step[2], step[3]))
                at = step[0]
            return steps[::-1]
    return None


def impact(db: sqlite3.Connection, changed: list[Node], depth: int | None) -> Impact:
    found = [pair for pair in _dependents(db, changed, depth) if pair[1]]
    tests = [node for node, _ in [*((node, 0) for node in changed), *found] if is_test(node)]
    return Impact(changed, [pair for pair in found if not is_test(pair[0])], tests)


def change(db: sqlite3.Connection, ranges: Ranges) -> Change:
    symbols = [node for node in touched(db, ranges) if node.kind in SYMBOLS]
    callers = {node: _users(db, aliases(node), ("calls",)) for node in symbols}
    functions = [node for node in symbols if node.kind in ("function", "method") and node.role == "code"]
    reached = (any(is_test(other) for other, _ in _dependents(db, [node], None)) for node in functions)
    untested = [node for node, found in zip(functions, reached, strict=True) if not found]
    read = db.execute(f"SELECT path FROM files WHERE path {IN_LIST} AND {_WAS_READ}", [as_list(ranges)])
    unread = {path for path in ranges if role_of(path) == "code"} - {path for (path,) in read}
    return Change(symbols, callers, untested, sorted(unread))


def is_test(node: Node) -> bool:
    """A test, or what a test runner calls unasked: a test file's own statements, and its set-up methods."""
    leaf = node.name.rpartition(".")[2].lower()
    return node.kind == "test" or (node.role == "test" and (node.kind == "file" or leaf.startswith("setup")))


def touched(db: sqlite3.Connection, ranges: Ranges) -> list[Node]:
    """For each changed line, the innermost symbol that holds it, or else the file."""
    from aicode.context.code.packing import unpack

    numbers = set()
    query = f"SELECT number, path, facts FROM files JOIN facts ON file = number WHERE path {IN_LIST}"
    for file, name, facts in db.execute(query, [as_list(ranges)]):
        packed = unpack(facts)
        scopes = [scope for scope in map(packed.scope, packed.scopes) if scope.kind in (*SYMBOLS, "file")]
        owners = [""] * (scopes[0].end + 1)
        for scope in sorted(scopes[1:], key=lambda each: each.line - each.end):
            owners[scope.line : scope.end + 1] = [scope.name] * (scope.end + 1 - scope.line)
        names = {owner for first, last in ranges[name] for owner in owners[max(first, 1) : last + 1]}
        numbers |= {node_number(file, owner) for owner in names}
    return list(numbered(db, numbers).values())


def with_contents(db: sqlite3.Connection, node: Node) -> list[Node]:
    """The node, and the symbols that are defined within it."""
    same_file = select(db, "n.number BETWEEN ? AND ? ORDER BY n.line, n.name", *numbers_of(node.file_number))
    prefix = "" if node.kind == "file" else f"{node.name}."
    return [node, *(each for each in same_file if each.kind in SYMBOLS and each.name.startswith(prefix))]


def aliases(node: Node) -> list[int]:
    """The node's number; for a constructor, also that of its class, which is what calls name."""
    owner, _, leaf = node.name.rpartition(".")
    is_constructor = node.kind == "method" and leaf in ("__init__", "__new__", "constructor", owner.rpartition(".")[2])
    return [node.number, *[node_number(node.file_number, owner)] * is_constructor]


def _users(db: sqlite3.Connection, numbers: Iterable[int], kinds: Sequence[str]) -> list[Node]:
    query = f"SELECT DISTINCT source FROM edges WHERE target {IN_LIST} AND kind {IN_LIST}"
    return list(numbered(db, [source for (source,) in db.execute(query, [as_list(numbers), as_list(kinds)])]).values())


def _dependents(db: sqlite3.Connection, changed: list[Node], depth: int | None) -> Iterator[tuple[Node, int]]:
    seen, frontier, distance = {node.number for node in changed}, changed, 0
    while frontier:
        yield from ((node, distance) for node in frontier)
        if distance == depth:
            return
        # Importers depend on a changed file, but one call at the top of a file does not change all that it offers.
        users = _users(db, [node.number for node in frontier], (*_USES, "imports") if distance == 0 else _USES)
        users += numbered(db, _implicit_users(frontier)).values()
        frontier = list({node.number: node for node in users if node.number not in seen}.values())
        seen.update(node.number for node in frontier)
        distance += 1


def _implicit_users(nodes: list[Node]) -> Iterator[int]:
    """A class runs its constructor and special methods without naming them."""
    for node in nodes:
        owner, _, leaf = node.name.rpartition(".")
        if node.kind == "method" and leaf.startswith("__") and leaf.endswith("__"):
            yield node_number(node.file_number, owner)
        yield from aliases(node)[1:]
