"""The server's part of the structured log."""

import asyncio
import logging
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aicode.engines.runs import logfile
from aicode.engines.runs.discretion import Discretion
from aicode.text import clip


class ToLogFile(logging.Handler):
    """For what libraries report, a crash in a route above all."""

    def __init__(self, token: str) -> None:
        super().__init__(logging.WARNING)
        self._token, self._redactor = token, Discretion()

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError):  # a stream, at shutdown
            return
        detail = self._redactor.output(self.format(record).replace(self._token, "[masked]"))
        logfile.write("server.message", record.levelname.lower(), source=record.name, detail=clip(detail, 8000))


def logged(app: ASGIApp) -> ASGIApp:
    """Each request by its route, and with nothing that the caller wrote, which might be the token."""

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        began = time.monotonic()

        async def sending(message: Message) -> None:
            status = 101 if message["type"] == "websocket.accept" else message.get("status")
            route = getattr(scope.get("route"), "path", None)
            if status and status != 429 and not (status == 200 and route in ("/health", "/ready", "/metrics")):
                about = {"route": route, "method": route and scope.get("method"), "client": scope["client"][0]}
                seconds = round(time.monotonic() - began, 3)
                logfile.write("http", "warning" if status >= 400 else "info", status=status, **about, seconds=seconds)
            await send(message)

        await app(scope, receive, sending)

    return call
