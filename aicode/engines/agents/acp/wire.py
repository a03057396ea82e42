"""Carries the SDK's messages to and from an agent's process."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from aicode.engines.agents.buffers import Lines, Tail
from aicode.engines.agents.fields import Fields, parse_json
from aicode.engines.processes.child import Child
from aicode.text import plain

_LINE_LIMIT = 64_000_000
_ASIDE_LIMIT = 1000


class Wire:
    """The SDK's `Transport`. Its own would end only the agent, and not what the agent started."""

    def __init__(self, stdin: Path, writer: asyncio.WriteTransport) -> None:
        self.stdin, self._writer = stdin, writer
        self._received: asyncio.Queue[Any] = asyncio.Queue(1)
        self.asides = Tail(8 * _ASIDE_LIMIT)
        """The last lines that were not messages."""
        self.last_result = Fields(None)
        """As it was sent. The SDK drops the usage that agents put in theirs."""

    async def send(self, message: dict[str, Any]) -> None:
        self._writer.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> dict[str, Any] | None:
        message: dict[str, Any] | None = await self._received.get()
        return message

    async def close(self) -> None:
        self._writer.close()

    async def listen(self, process: Child, on_aside: Callable[[str], None]) -> None:
        """Until the process has exited."""
        lines = {"out": Lines(_LINE_LIMIT), "err": Lines(_ASIDE_LIMIT)}
        while output := await process.read():
            for stream, text in sorted(output):
                for line in lines[stream].feed(text):
                    if stream == "out" and (message := parse_json(line))["jsonrpc"]:
                        self.last_result = message["result"] or self.last_result
                        await self._received.put(message.value)
                    else:
                        aside = plain(line[:_ASIDE_LIMIT])
                        self.asides.add(f"{aside}\n")
                        on_aside(aside)
        self.asides.add("".join(lines["err"].feed("\n")))
        await self._received.put(None)


@asynccontextmanager
async def wire() -> AsyncIterator[Wire]:
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb"), os.fdopen(writing, "wb") as pipe:
        writer, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.Protocol, pipe)
        try:
            yield Wire(Path(f"/dev/fd/{reading}"), writer)
        finally:
            if not writer.is_closing() or writer.get_write_buffer_size():
                writer.abort()
