"""The guard, before an app that says what reached it, on a real socket."""

import httpx
import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route, WebSocketRoute
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosedError, InvalidStatus

from aicode.app.server.guard import Guard
from aicode.app.server.limits import Limits
from aicode.app.server.serving import listen
from aicode.app.server.tokens import load_token, token_path
from aicode.errors import UsageError
from tests.server.served import OWNER, TOKEN, served


async def measure(request):
    return JSONResponse(len(await request.body()))


async def echo(websocket):
    await websocket.accept()
    async for text in websocket.iter_text():
        await websocket.send_text(text)


def guarded(**options):
    routes = [WebSocketRoute("/ws", echo), Route("/{any:path}", measure, methods=["GET", "POST"])]
    return Guard(Starlette(routes=routes), TOKEN, open_paths=["/health"], hosts=["Box.example"], **options)


def in_process(guard):
    return httpx.AsyncClient(transport=httpx.ASGITransport(guard), base_url="http://localhost:1")


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/x", OWNER, 200),
        ("/x", {"authorization": f"bearer  {TOKEN}"}, 200),
        ("/health", {}, 200),
        ("/x", {}, 401),
        ("/health/", {}, 401),
        ("/health/%2e%2e/x", {}, 401),
        (f"/x?token={TOKEN}", {"cookie": f"token={TOKEN}"}, 401),
        ("/x", {"authorization": "Bearer "}, 401),
        ("/x", {"authorization": f"Bearer {TOKEN[:-1]}"}, 401),
        ("/x", {"authorization": "Bearer é".encode()}, 401),
        ("/x", OWNER | {"host": "[::1]:9"}, 200),
        ("/x", OWNER | {"host": "box.EXAMPLE", "origin": "https://box.example"}, 200),
        ("/x", OWNER | {"host": "other.example"}, 403),
        ("/x", OWNER | {"host": "localhost.other.example"}, 403),
        ("/x", OWNER | {"host": "localhost:1@other.example"}, 403),
        ("/x", OWNER | {"host": ""}, 403),
        ("/health", {"host": "other.example"}, 403),
        ("/x", OWNER | {"origin": "http://localhost:1"}, 200),
        ("/x", OWNER | {"origin": "http://localhost:2"}, 403),
        ("/x", OWNER | {"origin": "null"}, 403),
    ],
)
async def test_only_the_owner_on_our_own_origin_gets_through(path, headers, status):
    reply = await in_process(guarded()).get(path, headers=headers)
    assert (reply.status_code, reply.headers["x-frame-options"]) == (status, "DENY")


async def test_a_body_is_limited_whether_or_not_it_says_its_length():
    async def chunks(count):
        for _ in range(count):
            yield b"x" * 10

    client = in_process(guarded(limits=Limits(body_bytes=100)))
    replies = [await client.post("/x", content=body, headers=OWNER) for body in (chunks(10), chunks(11), b"x" * 101)]
    assert [reply.status_code for reply in replies] == [200, 413, 413]
    assert replies[0].json() == 100


async def test_a_flood_from_strangers_locks_out_neither_the_owner_nor_a_probe():
    client = in_process(guarded(limits=Limits(burst=2, per_second=0)))
    for path, headers, status in [("/x", {}, 401), ("/health", {}, 200), ("/x", OWNER, 200)]:
        assert [(await client.get(path, headers=headers)).status_code for _ in range(3)] == [status, status, 429]


async def test_websockets_are_guarded_counted_and_limited():
    async with served(guarded(limits=Limits(body_bytes=100, at_once=1))) as client:
        url, protocol = f"ws://{client.base_url.netloc.decode()}/ws", f"token.{TOKEN.encode().hex()}"

        async def refusal(**options):
            with pytest.raises(InvalidStatus) as refused:
                await connect(url, proxy=None, **options)
            return refused.value.response.status_code

        assert await refusal() == await refusal(subprotocols=[protocol[:-2]]) == 401
        assert await refusal(subprotocols=[protocol], origin="http://other.example") == 403
        async with connect(url, proxy=None, subprotocols=[protocol]) as websocket:
            await websocket.send("hello")
            assert await websocket.recv() == "hello"
            assert await refusal(additional_headers=OWNER) == 429
            assert (await client.get("/health")).status_code == 200
            await websocket.send("x" * 101)
            with pytest.raises(ConnectionClosedError, match="too big"):
                await websocket.recv()


def test_it_listens_on_loopback_and_names_a_port_in_use():
    with listen(0) as first, pytest.raises(UsageError, match=r"in use.*--port"):
        assert first.getsockname()[0] == "127.0.0.1"
        listen(first.getsockname()[1])


def test_the_token_is_made_once_and_kept_private(tmp_path):
    assert load_token() == load_token() == token_path().read_text()
    assert token_path().stat().st_mode & 0o777 == 0o600
    own = tmp_path / "own"
    own.write_text(f"\ufeff{TOKEN}\r\n")
    own.chmod(0o640)
    with pytest.raises(UsageError, match="chmod 600"):
        load_token(own)
    own.chmod(0o600)
    assert load_token(own) == TOKEN
    own.write_text("short")
    with pytest.raises(UsageError, match="20 to 500"):
        load_token(own)
