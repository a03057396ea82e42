"""What a person or an agent can write by hand: a memory, a new version of one, and an edge."""

import os
import time
from collections.abc import Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from aicode.context.memory.model import EDGE_TYPES, LONGEST_TEXT, NODE_TYPES, Edge, Node, NodeType, file_node
from aicode.context.memory.store import Store
from aicode.errors import UsageError, suggest
from aicode.text import one_line, plain


async def add(store: Store, node: Node, files: Sequence[str]) -> str:
    """Returns its id, which is that of an equal memory if there is one."""
    node, paths = _fit(node), list(map(_relative, files))
    if node.scope == "global" and (paths or node.type == "file"):
        raise UsageError("A global memory cannot name a file, since a file belongs to one project.")
    if node.type == "file":
        node = replace(file_node(_relative(node.text)), origin=node.origin)
    async with store.transaction():
        same = "n.digest = digest(?) AND n.text = ? AND n.type = ? AND n.project = ? AND n.origin != 'note'"
        node_id = [*await store.select(same, node.text, node.text, node.type, store.owner(node.scope)), node][0].id
        confirmed = node.origin == "user" and node.type != "file"
        vouch = "UPDATE SET confirmed = 'user', updated = excluded.updated WHERE excluded.confirmed = 'user'"
        await store.put([replace(node, id=node_id, confirmed="user" if confirmed else "")], on_conflict=vouch)
        await store.put(map(file_node, paths))
        await store.connect(Edge(node_id, "references", file_node(path).id) for path in paths)
    return node_id


async def edit(store: Store, node: Node, text: str, type: NodeType) -> None:
    needs_own(node)
    if "file" in (node.type, type):
        raise UsageError("A file's node is only its path, and cannot be edited. Add a memory with --file instead.")
    text, number = _fit(replace(node, text=text, type=type, origin="user")).text, store.number_of("?")
    async with store.transaction():
        keep = f"""INSERT INTO versions SELECT number, updated, type, text FROM nodes
                   WHERE number = {number} AND (text, type) != (?, ?)"""
        await store.sql(keep, node.id, text, type)
        change = f"""UPDATE nodes SET text = ?, digest = digest(?), type = ?, confirmed = 'user',
                     updated = max(?, updated + 0.001) WHERE number = {number}"""
        await store.sql(change, text, text, type, time.time(), node.id)


async def link(store: Store, edge: Edge, *, remove: bool) -> bool:
    if edge.type not in EDGE_TYPES:
        raise UsageError(f"Unknown type of edge '{one_line(edge.type)}'. {suggest(edge.type, EDGE_TYPES)}")
    if edge.source == edge.target:
        raise UsageError("A memory cannot be linked to itself. Name two.")
    async with store.transaction():
        if not remove:
            return bool(await store.connect([edge]))
        number = store.number_of("?")
        sql = f"DELETE FROM edges WHERE source = {number} AND type = ? AND target = {number} RETURNING 1"
        return bool(await store.sql(sql, edge.source, edge.type, edge.target))


def needs_own(node: Node) -> None:
    if node.origin == "note":
        raise UsageError(f"This is a passage of {node.source}, which aicode only reads. Change it there.")


def _fit(node: Node) -> Node:
    from aicode.context.memory.redaction import Redactor

    if node.type not in NODE_TYPES:
        raise UsageError(f"Unknown type '{one_line(node.type)}'. {suggest(node.type, NODE_TYPES)}")
    if len(node.text) > LONGEST_TEXT:
        raise UsageError(f"A memory holds at most {LONGEST_TEXT:,} characters. For more, use `aicode memory ingest`.")
    node = Redactor().node(node)
    if not node.text.strip():
        raise UsageError("A memory needs some text.")
    return replace(node, text=node.text.strip())


def _relative(file: str) -> str:
    path = PurePosixPath(os.path.normpath(plain(file)))
    if path.is_absolute() or path.parts[:1] in ((), ("..",)):
        raise UsageError(f"'{one_line(file)}' is not a file of this project. Give its path from the top.")
    return str(path)
