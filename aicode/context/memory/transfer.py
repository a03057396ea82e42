"""The memory as one JSON value that loses nothing, and as a graph for the exporters."""

import json
import re
from collections import defaultdict
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from aicode.context.exports import shape
from aicode.context.memory.model import LONGEST_TEXT, Edge, Filter, Node, Scope, Version, day_of
from aicode.context.memory.redaction import Redactor
from aicode.context.memory.store import NO_PROJECT, Store
from aicode.errors import UsageError

_LATEST_MOMENT = 2**35


class Archive(Struct, kw_only=True):
    format: Literal["aicode-memory"]
    version: Annotated[int, Meta(ge=1, le=1)]
    nodes: list[Node]
    edges: list[Edge] = []
    versions: dict[str, list[Version]] = {}
    """The earlier ones, by node."""


class Imported(Struct):
    nodes: int
    edges: int
    known: int
    """Nodes that were here already, as they are or newer."""


async def archive(store: Store, scope: Scope | None = None) -> Archive:
    """Passages of the notes folders are left out: their files are the record."""
    where, values = store.where(Filter(scope=scope))
    where += " AND n.origin != 'note'"
    chosen = f"WITH chosen AS MATERIALIZED (SELECT number, id FROM nodes n WHERE {where})"
    ends = "edges e JOIN chosen a ON a.number = e.source JOIN chosen b ON b.number = e.target"
    history = f"{chosen} SELECT id, type, text, written FROM versions JOIN chosen ON number = node ORDER BY id, written"
    versions = defaultdict(list)
    for node_id, *version in await store.sql(history, *values):
        versions[node_id].append(Version(*version))
    edges = [
        Edge(*row)
        for row in await store.sql(f"{chosen} SELECT a.id, e.type, b.id FROM {ends} ORDER BY 1, 2, 3", *values)
    ]
    nodes = await store.select(f"{where} ORDER BY n.created, n.id", *values)
    return Archive(format="aicode-memory", version=1, nodes=nodes, edges=edges, versions=dict(versions))


def parse(text: str, name: str) -> Archive:
    try:
        found = msgspec.json.decode(text, type=Archive)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"{name} is not what `aicode memory export` writes: {error}. Nothing was imported.") from None
    ids = {node.id for node in found.nodes}
    problems = [f"node {place} has {problem}" for place, node in enumerate(found.nodes) if (problem := _fault(node))]
    problems += ["two nodes have the same id"] * (len(ids) < len(found.nodes))
    problems += [f"edge {n} has a missing end" for n, e in enumerate(found.edges) if not {e.source, e.target} <= ids]
    written = (version.written for versions in found.versions.values() for version in versions)
    problems += ["a version has an impossible date"] * any(not 0 <= each < _LATEST_MOMENT for each in written)
    if problems:
        raise UsageError(f"In {name}, {problems[0]}. Correct that. Nothing was imported.")
    return found


def _fault(node: Node) -> str:
    if not re.fullmatch(r"[a-z\d_-]{1,64}", node.id, re.ASCII):
        return "an id that is not small letters and digits"
    if not node.text.strip() or len(node.text) > 2 * LONGEST_TEXT:  # masking may have lengthened it
        return "no text, or too much"
    if not all(0 <= each < _LATEST_MOMENT for each in (node.created, node.updated, node.used or 0, node.uses)):
        return "an impossible date or count"
    return "the origin 'note', which only a folder of notes can give" if node.origin == "note" else ""


async def restore(store: Store, given: Archive) -> Imported:
    """Into this project. Of two versions of a node, the newer stands and the other joins its history."""
    if store.project == NO_PROJECT and any(node.scope == "project" for node in given.nodes):
        raise UsageError("These memories belong to a project. Import them from inside its repository.")
    clean, number = Redactor().text, store.number_of("json_extract(j.value, '$[0]')")
    versions = [(name, v.written, v.type, clean(v.text)) for name, earlier in given.versions.items() for v in earlier]
    async with store.transaction():
        ids = json.dumps([node.id for node in given.nodes])
        here = {node.id: node for node in await store.select("n.id IN (SELECT value FROM json_each(?))", ids)}
        for node in given.nodes:
            if (ours := here.get(node.id)) and (ours.text, ours.type) != (node.text, node.type):
                older = node if node.updated <= ours.updated else ours
                versions.append((node.id, older.updated, older.type, clean(older.text)))
        columns = ("text", "digest", "type", "confirmed", "updated", "details")
        newer = f"UPDATE SET {', '.join(f'{c} = excluded.{c}' for c in columns)} WHERE excluded.updated > updated"
        written = await store.put(given.nodes, on_conflict=newer, revive=True)
        fields = ", ".join(f"json_extract(j.value, '$[{place}]')" for place in (1, 2, 3))
        await store.sql(
            f"INSERT OR IGNORE INTO versions SELECT {number}, {fields} FROM json_each(?) j", json.dumps(versions)
        )
        return Imported(written, await store.connect(given.edges), len(given.nodes) - written)


def as_graph(given: Archive) -> shape.Graph:
    def vertex(node: Node) -> shape.Vertex:
        details = {"doc": node.text, "scope": node.scope, "created": day_of(node.created), "confirmed": node.confirmed}
        return shape.Vertex(node.id, node.type, node.title, node.type, details)

    edges = [shape.Edge(edge.source, edge.target, edge.type) for edge in given.edges]
    return shape.Graph("Memory", list(map(vertex, given.nodes)), edges)
