"""MCP over streamable HTTP. It checks no caller by itself, and must be served behind a `Guard`."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from aicode.app.mcp.server import make_server
from aicode.app.mcp.session import Session
from aicode.app.mcp.toolsets import TOOLSETS

PATH = "/mcp"


class Endpoint:
    """An ASGI app for one path. It answers only within `running()`."""

    def __init__(self, session: Session, toolsets: Sequence[str]) -> None:
        self._manager = StreamableHTTPSessionManager(make_server(session, toolsets), stateless=True)

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._manager.handle_request(scope, receive, send)


def asgi_app(folder: Path, config_files: Sequence[Path] = (), toolsets: Sequence[str] = TOOLSETS) -> Endpoint:
    """To add it to another app: `Route("/mcp", endpoint)`, and `async with endpoint.running()` in the lifespan."""
    return Endpoint(Session(folder, config_files), toolsets)


def alone(endpoint: Endpoint) -> Starlette:
    return Starlette(routes=[Route(PATH, endpoint)], lifespan=lambda _: endpoint.running())
