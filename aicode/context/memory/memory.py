"""The memory of one project, as runs, the app, the command line and servers use it."""

import json
import secrets
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from aicode.config.memory_options import MemoryOptions as MemoryOptions
from aicode.context.memory.model import Edge, Filter, Hit, Node, NodeType, Scope, file_node
from aicode.context.memory.schema import TEXTS
from aicode.context.memory.store import IN_LIST, Store, open_store
from aicode.context.search.fulltext import any_of
from aicode.context.search.tokens import terms


class Memory:
    def __init__(self, store: Store, options: MemoryOptions) -> None:
        self.store, self.options = store, options

    async def add(self, text: str, type: NodeType, *, scope: Scope = "project", files: Sequence[str] = ()) -> Node:
        node = Node(id=secrets.token_hex(6), type=type, text=text, scope=scope, confirmed="user")
        async with self.store.transaction():
            await self.store.put([node, *map(file_node, files)])
            await self.store.connect(Edge(node.id, "references", file_node(path).id) for path in files)
        return (await self.store.select("n.id = ?", node.id))[0]

    async def advice(self, task: str, *, limit: int = 3) -> list[Hit]:
        """What an agent should know before this task: confirmed, not stale, and often nothing. Records the use."""
        where, values = self.store.where(Filter(confirmed=True))
        sql = f"SELECT b.id, score FROM ({TEXTS.best}) b CROSS JOIN nodes n ON n.number = b.id AND {where}"
        scores = dict(await self.store.sql(sql, any_of(task), 1000, *values))
        nodes, words = await self.store.numbered(scores), set(terms(task).split())
        hits = [Hit(node, ("keyword",), scores[number]) for number, node in nodes.items() if not node.stale]
        hits = [hit for hit in hits if len(words.intersection(terms(hit.node.text).split())) >= 2][:limit]
        sql = f"UPDATE nodes AS n SET uses = uses + 1, used = ? WHERE {self.store.visible} AND id {IN_LIST}"
        if hits:
            await self.store.sql(sql, time.time(), json.dumps([hit.node.id for hit in hits]))
        return hits


@asynccontextmanager
async def open_memory(
    project: str,
    root: Path | None,
    options: MemoryOptions = MemoryOptions(),  # noqa: B008
) -> AsyncIterator[Memory]:
    """`project` is empty outside a repository. Without a `root`, nothing is known to be stale."""
    async with open_store(project, root) as store:
        yield Memory(store, options)
