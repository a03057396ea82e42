"""The memory of one project, as runs, the app, the command line and servers use it."""

import json
import math
import os
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal

from aicode.config.memory_options import MemoryOptions as MemoryOptions
from aicode.context.memory import editing, forgetting
from aicode.context.memory.model import Edge, EdgeType, Filter, Found, Hit, Link, Mode, Node, NodeType, Scope, Version
from aicode.context.memory.searching import Searcher
from aicode.context.memory.stats import Stats, stats_of
from aicode.context.memory.store import IN_LIST, NO_PROJECT, Store, open_store
from aicode.context.search.models import Progress
from aicode.errors import UsageError
from aicode.text import listed, one_line, plain

_ANY, _DEFAULTS = Filter(), MemoryOptions()


class Memory:
    """Keep one open to keep it warm. It sees what other processes write, and nothing here uses the network."""

    def __init__(self, store: Store, options: MemoryOptions) -> None:
        self.store, self.options, self._searcher = store, options, Searcher(store, options)
        self.notices: list[str] = []
        """What held the latest `advice` back."""

    async def add(
        self,
        text: str,
        type: NodeType,
        *,
        scope: Scope = "project",
        files: Sequence[str] = (),
        by: Literal["user", "agent"] = "user",
    ) -> Node:
        """What an agent adds is no advice until the user confirms it. The same text twice is one memory."""
        scope = "global" if self.store.project == NO_PROJECT else scope
        node = Node(id=os.urandom(6).hex(), type=type, text=text, scope=scope, origin=by)
        return await self.get(await editing.add(self.store, node, files))

    async def get(self, name: str) -> Node:
        """By its id, or a unique beginning of it."""
        name = plain(name).strip().lower()
        found = await self.store.select(
            "n.id >= ? AND n.id < ? ORDER BY n.id, n.project DESC LIMIT 6", name, f"{name}~"
        )
        if not (found and name):
            raise UsageError(f"No memory here has the id '{one_line(name)}'. Find it with `aicode memory search`.")
        if len(found) > 1 and found[0].id != name:
            raise UsageError(f"'{name}' could mean {listed([node.id for node in found[:5]])}. Give more of the id.")
        return found[0]

    async def newest(self, only: Filter = _ANY, *, limit: int = 20) -> list[Node]:
        """Files are left out unless their type is asked for."""
        where, values = self.store.where(only)
        where += "" if only.types else " AND n.type != 'file'"
        numbers = f"SELECT number FROM nodes n WHERE {where} ORDER BY created DESC, number DESC LIMIT ?"
        return await self.store.select(f"n.number IN ({numbers}) ORDER BY created DESC, number DESC", *values, limit)

    async def links(self, node: Node, *, limit: int = -1) -> list[Link]:
        """Those that leave it, then those that arrive, with at most `limit` of each."""
        return [link for way in (True, False) for link in await self.store.links(node.id, outgoing=way, limit=limit)]

    async def versions(self, node: Node) -> list[Version]:
        """The earlier ones, oldest first."""
        return await self.store.versions(node.id)

    async def edit(self, node: Node, text: str | None = None, type: NodeType | None = None) -> Node:
        """The user's edit confirms it, even one that changes nothing."""
        await editing.edit(self.store, node, node.text if text is None else text, type or node.type)
        return await self.get(node.id)

    async def link(self, source: Node, type: EdgeType, target: Node, *, remove: bool = False) -> bool:
        """False if it was so already."""
        return await editing.link(self.store, Edge(source.id, type, target.id), remove=remove)

    async def search(self, text: str, only: Filter = _ANY, *, mode: Mode = "hybrid", limit: int = 10) -> Found:
        return await self._searcher.search(text, only, mode, limit)

    async def advice(self, task: str, *, limit: int = 3, files: Sequence[str] = (), given: bool = True) -> list[Hit]:
        """What an agent should know before this task, or about these files: confirmed, not stale, and often nothing."""
        found = await self._searcher.advise(task, files)
        hits, self.notices = found.hits[:limit], found.notices
        if given:
            await self.count_use([hit.node.id for hit in hits])
        return hits

    async def count_use(self, ids: Sequence[str]) -> None:
        """An agent was given them."""
        if ids:
            sql = f"UPDATE nodes AS n SET uses = uses + 1, used = ? WHERE {self.store.visible} AND id {IN_LIST}"
            async with self.store.writing:
                await self.store.sql(sql, time.time(), json.dumps(ids))

    async def embed(self, seconds: float = math.inf, progress: Progress | None = None) -> int:
        """Make the missing vectors, newest first, for so long. Returns how many are left. Raises `NoModel`."""
        return await self._searcher.embed(seconds, progress)

    async def stats(self) -> Stats:
        return await stats_of(self.store)

    async def forget(self, nodes: Sequence[Node]) -> int:
        """With their versions, edges and vectors. Returns how many nodes went."""
        for node in nodes:
            editing.needs_own(node)
        return await self._wiped(await forgetting.forget(self.store, nodes))

    async def forget_project(self) -> int:
        return await self._wiped(await forgetting.forget_project(self.store))

    async def prune(self, rules: forgetting.Rules, *, dry_run: bool = False) -> list[forgetting.Doomed]:
        doomed = await forgetting.doomed_by(self.store, rules)
        if not dry_run:
            await self._wiped(await forgetting.prune(self.store, doomed))
        return doomed

    async def _wiped(self, count: int) -> int:
        await forgetting.wipe(self.store)
        return count


@asynccontextmanager
async def open_memory(project: str, root: Path | None, options: MemoryOptions = _DEFAULTS) -> AsyncIterator[Memory]:
    """`project` is empty outside a repository. Without a `root`, nothing is known to be stale."""
    async with open_store(project, root) as store:
        yield Memory(store, options)
