"""The graph as a whole: its size, its busiest and riskiest symbols, and its communities."""

import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass
from posixpath import dirname, splitext

from aicode.context.code.model import FILE_OF, Node
from aicode.context.code.query.nodes import select
from aicode.context.exports.shape import Edge, Graph, Vertex

_CODE = "f.role = 'code' AND n.kind IN ('class', 'function', 'method', 'property')"
_USES = "kind IN ('calls', 'inherits', 'decorated_by', 'references') AND source != target"


@dataclass(frozen=True)
class Stats:
    files: int
    lines: int
    nodes: dict[str, int]
    edges: dict[str, int]
    languages: dict[str, int]
    """With the number of files of each; likewise `frameworks`."""
    frameworks: dict[str, int]
    skipped: dict[str, str]


@dataclass(frozen=True)
class GodNode:
    node: Node
    incoming: int
    outgoing: int


@dataclass(frozen=True)
class Hotspot:
    node: Node
    commits: int
    score: int


@dataclass(frozen=True)
class Community:
    name: str
    members: list[Node]
    """The most connected first."""


def stats(db: sqlite3.Connection, unlisted: dict[str, str]) -> Stats:
    def counts(column: str, table: str) -> dict[str, int]:
        return dict(db.execute(f"SELECT {column}, count(*) FROM {table} GROUP BY 1 ORDER BY 2 DESC, 1"))

    files, lines = db.execute("SELECT count(*), total(lines) FROM files").fetchone()
    used = db.execute("SELECT frameworks FROM files WHERE frameworks != '' ORDER BY path")
    frameworks = dict(Counter(name for (names,) in used for name in names.split(",")).most_common())
    kinds = counts("kind", "nodes"), counts("kind", "edges")
    return Stats(files, int(lines), *kinds, counts("language", "files"), frameworks, skipped(db, unlisted))


def skipped(db: sqlite3.Connection, unlisted: dict[str, str]) -> dict[str, str]:
    return dict(sorted([*unlisted.items(), *db.execute("SELECT path, problem FROM files WHERE problem != ''")]))


def god_nodes(db: sqlite3.Connection, limit: int) -> list[GodNode]:
    """By uses within the code proper: tests would put their own helpers and subjects on top."""
    nodes, uses = _code(db)
    incoming, outgoing = Counter(target for _, target in uses), Counter(source for source, _ in uses)
    busiest = sorted((incoming + outgoing).items(), key=lambda each: (-each[1], nodes[each[0]].id))[:limit]
    return [GodNode(nodes[number], incoming[number], outgoing[number]) for number, _ in busiest]


def hotspots(db: sqlite3.Connection, churn: Counter[str], limit: int) -> list[Hotspot]:
    functions = select(db, f"{_CODE} AND n.complexity > 1")
    found = [Hotspot(node, churn[node.file], node.complexity * max(churn[node.file], 1)) for node in functions]
    return sorted(found, key=lambda each: (-each.score, each.node.id))[:limit]


def communities(db: sqlite3.Connection) -> list[Community]:
    """Leiden's, over uses and membership of classes. The largest first."""
    from graspologic_native import leiden

    nodes, uses = _code(db)
    members = db.execute("SELECT source, target FROM edges WHERE kind = 'contains'")
    pairs = uses + [pair for pair in members if pair[0] in nodes and pair[1] in nodes]
    by_id = {node.id: node for node in nodes.values()}
    ends = ((nodes[source].id, nodes[target].id) for source, target in pairs)
    weights = Counter((min(pair), max(pair)) for pair in ends)
    if not weights:
        return []
    edges = [(*pair, float(weight)) for pair, weight in sorted(weights.items())]
    _, labels = leiden(edges, seed=1)  # type: ignore[call-arg]  # its stub lacks the defaults
    degree = Counter(end for pair in weights for end in pair)
    groups = defaultdict(list)
    for key in sorted(labels, key=lambda key: (-degree[key], key)):
        groups[labels[key]].append(by_id[key])
    return [Community(_name(group), group) for group in sorted(groups.values(), key=len, reverse=True)]


def _name(members: list[Node]) -> str:
    """The narrowest place that holds half of the members, and the best connected of them."""
    places: Counter[str] = Counter()
    for node in members:
        places[splitext(node.file)[0]] += 1
        folder = node.file
        while folder := dirname(folder):
            places[folder] += 1
    place = max((place for place, count in places.items() if 2 * count >= len(members)), key=len, default="")
    leaders = ", ".join(list(dict.fromkeys(node.name.partition(".")[0] for node in members))[:3])
    return f"{place}: {leaders}" if place else leaders


def _code(db: sqlite3.Connection) -> tuple[dict[int, Node], list[tuple[int, int]]]:
    nodes = {node.number: node for node in select(db, _CODE)}
    from_code = f"source {FILE_OF} IN (SELECT number FROM files WHERE role = 'code')"
    uses = db.execute(f"SELECT source, target FROM edges WHERE {_USES} AND {from_code}")
    return nodes, [pair for pair in uses if pair[0] in nodes and pair[1] in nodes]


def whole(db: sqlite3.Connection, title: str) -> Graph:
    """In an order that depends only on the source."""
    nodes = select(db, "true ORDER BY f.path, n.kind != 'file', n.line, n.name")
    ids = {node.number: node.id for node in nodes}
    edges = [
        Edge(ids[source], ids[target], kind)
        for source, target, kind in db.execute("SELECT source, target, kind FROM edges")
    ]
    return Graph(
        title, [Vertex(node.id, node.kind, node.name, node.file, node.details) for node in nodes], sorted(edges)
    )
