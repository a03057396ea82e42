"""What the routes share: the one project that is served, and how answers and errors are put."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

import msgspec
from fastapi import Depends, Query
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse

from aicode.context.code.graph import CodeGraph
from aicode.context.memory.memory import Memory, open_memory
from aicode.engines.control.history import History
from aicode.engines.control.memory_settings import memory_options
from aicode.engines.runs.journal import Journal, open_journal
from aicode.engines.workspace.checkout import Checkout


class Site:
    def __init__(self, checkout: Checkout, config_files: Sequence[Path]) -> None:
        self.checkout, self.config_files = checkout, [path.absolute() for path in config_files]
        self.resources = AsyncExitStack()
        self.graph = self.resources.enter_context(CodeGraph(checkout.root))
        self.started: set[str] = set()
        """The runs that this server started, and which may still be going."""
        self.starting = asyncio.Lock()
        self.browsers = 0
        self.history: History | None = None
        self.metrics, self.measuring = b"", asyncio.Lock()
        self._memory: Memory | None = None
        self._opening = asyncio.Lock()

    async def memory(self) -> Memory:
        """Opened when first needed, and kept warm."""
        async with self._opening:
            if not self._memory:
                options = await memory_options(self.checkout, self.config_files, lambda _: None)
                opening = open_memory(self.checkout.project, self.checkout.root, options)
                self._memory = await self.resources.enter_async_context(opening)
            return self._memory


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return as_json(content).encode()


def as_json(value: object) -> str:
    """In ASCII, since a file's name need not be UTF-8."""
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


@asynccontextmanager
async def own_journal() -> AsyncIterator[Journal]:
    """One for each request, so that none waits for another's statement."""
    async with open_journal() as journal:
        journal.via = "http"
        yield journal


async def _journal() -> AsyncIterator[Journal]:
    async with own_journal() as journal:
        yield journal


async def _site(connection: HTTPConnection) -> Site:
    site: Site = connection.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]
TheJournal = Annotated[Journal, Depends(_journal)]
Limit = Annotated[int, Query(ge=1, le=1000)]
Words = Annotated[str, Query(min_length=1, max_length=10_000)]
