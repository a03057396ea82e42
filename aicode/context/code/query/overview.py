"""The graph as a whole: its size, its busiest and riskiest symbols, and its communities."""

import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass
from posixpath import splitext

from aicode.context.code.model import FILE_OF, Node, as_written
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
    """Those most connected within it first."""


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
    degree = Counter(end for pair in weights if labels[pair[0]] == labels[pair[1]] for end in pair)
    groups = defaultdict(list)
    for key in sorted(labels, key=lambda key: (-degree[key], key)):
        groups[labels[key]].append(by_id[key])
    return [Community(_name(group), group) for group in sorted(groups.values(), key=len, reverse=True)]


def _name(members: list[Node]) -> str:
    """Its place, or the two fullest parts of that, and the best connected members there."""
    modules = [splitext(node.file)[0].removesuffix("/__init__") + "/" for node in members]
    place = _narrowest(modules)
    parts = defaultdict(list)
    for module in (each for each in modules if each.startswith(place)):
        parts[module[len(place) :].partition("/")[0]].append(module)
    fullest = tuple(map(_narrowest, sorted(parts.values(), key=len, reverse=True)[:2]))
    chief = [node for node, module in zip(members, modules, strict=True) if module.startswith(fullest)]
    leaders = list(dict.fromkeys(as_written(node.name).partition(".")[0] for node in chief))[:3]
    where = place[:-1] if place in fullest else f"{place}{{{','.join(each[len(place) : -1] for each in fullest)}}}"
    return f"{where}: {', '.join(leaders)}"


def _narrowest(modules: list[str]) -> str:
    """The folder or module that holds more than half of them."""
    counts = Counter(module[: end + 1] for module in modules for end, mark in enumerate(module) if mark == "/")
    return max((place for place, count in counts.items() if 2 * count > len(modules)), key=len, default="")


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
        title,
        [Vertex(node.id, node.kind, as_written(node.name), node.file, node.details) for node in nodes],
        sorted(edges),
    )
