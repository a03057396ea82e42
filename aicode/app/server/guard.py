"""Stands before everything that aicode serves, since whoever gets past it can run code."""

import hmac
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aicode.app.server.limits import Bucket, Limits

LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")
_HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff", "x-frame-options": "DENY"}


@dataclass
class Guard:
    """An ASGI app around another."""

    app: ASGIApp
    token: str = field(repr=False)
    hosts: Collection[str] = ()
    """Names that it answers to, beside those of loopback. Any port will do, as a tunnel may change it."""
    open_paths: Collection[str] = ()
    sign_in_page: str = ""
    """Goes with the refusal of `/`, to ask a browser's user for the token."""
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        self._names = {host.lower().strip("[]") for host in (*LOOPBACK, *self.hosts)}
        self._buckets: dict[str, Bucket] = defaultdict(lambda: Bucket(self.limits))
        self._open = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        send, headers = _with_headers(send), Headers(scope=scope)
        if refusal := self._refusal(scope, headers):
            return await refusal(scope, receive, send)
        if scope["path"] in self.open_paths:  # these read no body, and take up no place
            return await self.app(scope, receive, send)
        self._open += 1
        try:
            if scope["type"] == "websocket":
                await self.app(scope, receive, send)
            else:
                await self._with_whole_body(scope, receive, send)
        finally:
            self._open -= 1

    def _refusal(self, scope: Scope, headers: Headers) -> Response | None:
        caller = "probe" if scope["path"] in self.open_paths else "owner" if self._knows(scope, headers) else "stranger"
        stray = self._stray(headers)
        if not self._buckets["stranger" if stray else caller].take():  # apart, so that no stranger locks the owner out
            return _refuse(429, "Too many requests. Wait a second.", {"retry-after": "1"})
        if stray:
            return stray
        if caller == "stranger":
            challenge = {"www-authenticate": "Bearer"}
            if self.sign_in_page and scope["path"] == "/":
                return HTMLResponse(self.sign_in_page, 401, challenge)
            return _refuse(
                401, "The token is missing or wrong. Send the header `Authorization: Bearer TOKEN`.", challenge
            )
        if caller == "owner" and self._open >= self.limits.at_once:
            return _refuse(429, f"{self._open} requests are open already. Close some.", {"retry-after": "1"})
        return self._too_large() if int(headers.get("content-length", 0)) > self.limits.body_bytes else None

    def _stray(self, headers: Headers) -> Response | None:
        """A page on another site can make a browser call us, even under its own name."""
        host = headers.get("host", "").lower()
        if not (found := _HOST.fullmatch(host)) or (found[1] or found[2]) not in self._names:
            return _refuse(403, "This server does not answer to that Host. Start it with --allow-host NAME.")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return _refuse(403, "Pages of another origin may not call this server.")
        return None

    def _knows(self, scope: Scope, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self.token.encode()):
            return True
        # A browser cannot add a header to a websocket, and a cookie would go to every port of the same host.
        protocol = f"token.{self.token.encode().hex()}".encode()
        return any(hmac.compare_digest(offered.encode(), protocol) for offered in scope.get("subprotocols", ()))

    async def _with_whole_body(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Read first, since a chunked body does not say how long it is."""
        body, more = bytearray(), True
        while more:
            if (message := await receive())["type"] == "http.disconnect":
                return None
            body += message.get("body", b"")
            if len(body) > self.limits.body_bytes:
                return await self._too_large()(scope, receive, send)
            more = message.get("more_body", False)
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self.app(scope, replay, send)

    def _too_large(self) -> Response:
        return _refuse(413, f"The request is larger than the limit of {self.limits.body_bytes:,} bytes.")


def _refuse(status: int, why: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": why}, status, headers)


def _with_headers(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(_HEADERS)
        await send(message)

    return sending
