"""The server itself, whatever carries its messages."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import count

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from aicode import __version__
from aicode.app.mcp import resources
from aicode.app.mcp.session import Session, tell_progress
from aicode.app.mcp.toolsets import TOOLSETS, tools_of
from aicode.context.tools.tool import answer

Context = ServerRequestContext[None]
_INSTRUCTIONS = (
    "Tools for the project at {root}. Paths start there. A run works in a private copy and changes nothing here:"
    " the user takes its result with `aicode apply ID`. For more of an answer, pass its `next_offset` as `offset`."
)


def make_server(session: Session, toolsets: Sequence[str] = TOOLSETS) -> Server[None]:
    tools = [tool for toolset in toolsets for tool in tools_of(toolset)]

    @asynccontextmanager
    async def lifespan(_: Server[None]) -> AsyncIterator[None]:
        try:
            yield
        finally:
            with anyio.CancelScope(shield=True):  # an open database would keep the process alive
                await session.closing.aclose()

    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": [tool.listing for tool in tools]})

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        ticks = count(1)
        tell_progress.set(lambda message: context.session.report_progress(next(ticks), message=message))
        # The SDK cancels again at every await, which would keep a tool from rolling back what it has begun.
        calling = asyncio.create_task(answer(tools, session, params.name, params.arguments or {}))
        try:
            return types.CallToolResult.model_validate(await asyncio.shield(calling))
        finally:
            calling.cancel()

    with_runs = "runs" in toolsets
    return Server(
        "aicode",
        version=__version__,
        instructions=_INSTRUCTIONS.format(root=str(session.root).encode(errors="replace").decode()),
        lifespan=lifespan,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=(lambda _, params: resources.listing(session, params)) if with_runs else None,
        on_list_resource_templates=(lambda *_: resources.templates()) if with_runs else None,
        on_read_resource=(lambda _, params: resources.read(session, params.uri)) if with_runs else None,
    )


async def serve_on_stdio(server: Server[None]) -> None:
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
