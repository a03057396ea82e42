"""aicode as the client of a connector."""

import asyncio
import json
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from aicode.engines.agents.connector import Connector
from aicode.engines.processes import tree
from aicode.errors import AicodeError, explain
from aicode.text import one_line

if TYPE_CHECKING:
    from mcp import Client

_MOST_PAGES = 50


class Unreachable(AicodeError):
    pass


class RemoteTool(Struct, frozen=True):
    description: str
    schema: dict[str, Any]
    read_only: bool
    """The server says so. One that says nothing may write."""


class Outcome(Struct, frozen=True):
    ok: bool
    text: str


async def tools_of(connector: Connector) -> dict[str, RemoteTool]:
    tools, cursor = {}, None
    async with _connected(connector) as client:
        for _ in range(_MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            for tool in page.tools:
                reads = bool(tool.annotations and tool.annotations.read_only_hint)
                tools[tool.name] = RemoteTool(tool.description or "", tool.input_schema, reads)
            if not (cursor := page.next_cursor):
                break
    return tools


async def call(
    connector: Connector, tool: str, arguments: dict[str, Any], about_to_send: Callable[[], Awaitable[None]]
) -> Outcome:
    """Raises `Unreachable` only if the call never left."""
    sent, result = False, None
    try:
        async with _connected(connector) as client:
            await about_to_send()
            sent = True
            result = await client.call_tool(tool, arguments)
    except Unreachable as error:
        if not sent:
            raise
        if not result:
            return Outcome(False, f"The call may or may not have taken effect. {error}")
    assert result
    parts = [getattr(getattr(part, "resource", part), "text", f"[{part.type} left out]") for part in result.content]
    text = "\n".join(parts) or json.dumps(result.structured_content or {}, ensure_ascii=False)
    return Outcome(not result.is_error, text)


@asynccontextmanager
async def _connected(connector: Connector) -> AsyncIterator["Client"]:
    import httpx2
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    if connector.problem:
        raise Unreachable(f"The connector {connector.name} cannot be used. {connector.problem}")
    statuses: list[int] = []

    async def note(response: httpx2.Response) -> None:  # the SDK's error leaves the status out
        statuses.append(response.status_code)

    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        try:
            async with asyncio.timeout(connector.timeout), AsyncExitStack() as stack:
                if connector.url:
                    http = httpx2.AsyncClient(headers=connector.filled(connector.headers), timeout=connector.timeout)
                    http.event_hooks["response"].append(note)
                    transport = streamable_http_client(connector.url, http_client=await stack.enter_async_context(http))
                else:
                    program, *words = connector.command
                    env = connector.filled(connector.env) | {tree.MARK: os.environ.get(tree.MARK, "")}
                    start = StdioServerParameters(command=program, args=words, env=env, cwd=connector.cwd)
                    transport = stdio_client(start, errors)
                yield await stack.enter_async_context(Client(transport, validate_tool_results=False, cache=None))
        except Exception as error:  # the SDK passes on whatever its libraries raise
            errors.seek(0)
            last_words = one_line(errors.read()[-300:], 300)
            cause = _cause(error, connector) + f" It last said: {last_words}" * bool(last_words)
            if statuses and statuses[-1] >= 400:
                cause = f"it gave status {statuses[-1]}. Check its {'key' if statuses[-1] in (401, 403) else '`url`'}."
            raise Unreachable(f"The connector {connector.name} did not answer: {cause}") from None


def _cause(error: BaseException, connector: Connector) -> str:
    if isinstance(error, BaseExceptionGroup):
        return _cause(error.exceptions[0], connector)
    if isinstance(error, TimeoutError):
        return f"it took longer than its `timeout` of {connector.timeout:g} seconds."
    return one_line(explain(error) if isinstance(error, OSError) else str(error) or repr(error), 300).rstrip(".") + "."
