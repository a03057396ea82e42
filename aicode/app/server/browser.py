"""The app in a browser: textual-serve's terminal and its link to the app, on our port and behind our guard."""

import asyncio
import shlex
import sys
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import textual_serve
from fastapi import APIRouter, Query, WebSocket, WebSocketDisconnect
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

from aicode.app.server.site import Site, TheSite

PAGE = files("aicode.app.server").joinpath("page.html").read_text("utf-8")
STATIC = StaticFiles(directory=Path(textual_serve.__file__).with_name("static"))
MOST_BROWSERS = 8
_MOST_CELLS = 1000
router = APIRouter(include_in_schema=False)


@router.get("/")
async def page() -> HTMLResponse:
    return HTMLResponse(PAGE)


@router.websocket("/ws")
async def terminal(
    site: TheSite,
    websocket: WebSocket,
    width: Annotated[int, Query(ge=1)] = 80,
    height: Annotated[int, Query(ge=1)] = 24,
) -> None:
    await websocket.accept("aicode" if "aicode" in websocket.scope["subprotocols"] else None)
    if site.browsers >= MOST_BROWSERS:
        return await websocket.close(1013, f"The app is open in {MOST_BROWSERS} tabs already. Close one.")
    site.browsers += 1
    app = _App(site, websocket)
    try:
        await app.start(min(width, _MOST_CELLS), min(height, _MOST_CELLS))
        with suppress(ValueError, KeyError, RuntimeError):  # not the protocol, or closed by the app
            async for message in websocket.iter_json():
                await app.take(message)
    finally:
        site.browsers -= 1
        await asyncio.shield(app.stop())


class _App(AppService):
    def __init__(self, site: Site, websocket: WebSocket) -> None:
        where = site.checkout.root / site.checkout.folder
        command = [sys.executable, "-P", "-m", "aicode.app.server.browser_app", where, *site.config_files]
        self._websocket = websocket
        super().__init__(
            f"exec {shlex.join(map(str, command))}",
            write_bytes=self._show,
            write_str=websocket.send_text,
            close=self._close,
            download_manager=DownloadManager(),
        )

    async def run(self) -> None:
        await super().run()
        await self._close()  # an app that crashes says no goodbye

    async def take(self, message: object) -> None:
        match message:
            case ["stdin", str(text)]:
                await self.send_bytes(text.encode(errors="replace"))
            case ["resize", {"width": int(width), "height": int(height)}] if width > 0 and height > 0:
                await self.set_terminal_size(min(width, _MOST_CELLS), min(height, _MOST_CELLS))
            case ["ping", mark]:
                await self._websocket.send_json(["pong", mark])
            case ["focus" | "blur" as change]:
                await self.send_meta({"type": change})

    async def _show(self, data: bytes) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):  # its output must be read to the end, or it cannot quit
            await self._websocket.send_bytes(data)

    async def _close(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            await self._websocket.close()
