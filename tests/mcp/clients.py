"""The SDK's client, which checks each answer against its tool's output schema."""

from contextlib import asynccontextmanager

from mcp import Client

from aicode.app.mcp.server import make_server
from aicode.app.mcp.session import Session


class Tools:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, /, *, progress=None, **arguments):
        result = await self.client.call_tool(tool, arguments, progress_callback=progress)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    async def refusal(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text


@asynccontextmanager
async def tools_in(folder):
    async with Client(make_server(Session(folder))) as client:
        yield Tools(client)
