"""The graph and the memory that a server keeps open between calls. Neither is loaded until a tool needs it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from aicode.config.memory_options import MemoryOptions

if TYPE_CHECKING:
    from aicode.context.code.graph import CodeGraph
    from aicode.context.memory.memory import Memory

T = TypeVar("T")


class Remembering(Struct, frozen=True):
    """Whose memory, and how it is searched."""

    project: str
    root: str | None
    options: MemoryOptions


class Sources:
    def __init__(self, root: Path, remembering: Remembering | None = None) -> None:
        self.root, self._remembering = root.resolve(), remembering
        self.closing = AsyncExitStack()
        self._graph: CodeGraph | None = None
        self._memory: Memory | None = None
        self._opening = asyncio.Lock()

    async def with_graph(self, question: Callable[[CodeGraph], T]) -> T:
        """About the files as they are now."""
        graph = await self.graph()

        def ask() -> T:
            graph.refresh()
            return question(graph)

        return await asyncio.to_thread(ask)

    async def graph(self) -> CodeGraph:
        async with self._opening:
            self._graph = self._graph or await asyncio.to_thread(self._open_graph)
        return self._graph

    async def memory(self) -> Memory:
        from aicode.context.memory.memory import open_memory

        async with self._opening:
            if not self._memory:
                it = await self.remembering()
                opening = open_memory(it.project, Path(it.root) if it.root else None, it.options)
                self._memory = await self.closing.enter_async_context(opening)
        return self._memory

    async def remembering(self) -> Remembering:
        assert self._remembering
        return self._remembering

    def _open_graph(self) -> CodeGraph:
        from aicode.context.code.graph import CodeGraph

        return CodeGraph(self.root)


class CopySources(Sources):
    """For a workspace. Its graph begins as a copy of the checkout's, so that only files which differ are parsed."""

    def __init__(self, root: Path, remembering: Remembering | None, origin: Path, store: Path) -> None:
        super().__init__(root, remembering)
        self._origin, self._store = origin, store

    def _open_graph(self) -> CodeGraph:
        import sqlite3

        from aicode.context.code.graph import CodeGraph

        if not self._store.exists() and self._origin.is_dir() and (seed := CodeGraph(self._origin).store).exists():
            with (
                suppress(sqlite3.Error),  # the scan then reads every file
                closing(sqlite3.connect(seed)) as theirs,
                closing(sqlite3.connect(self._store)) as ours,
            ):
                ours.execute("PRAGMA synchronous = OFF")
                theirs.backup(ours)
        return CodeGraph(self.root, store=self._store)
