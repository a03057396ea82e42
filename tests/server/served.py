"""A real server on a loopback port, in the test's own event loop."""

import asyncio
from contextlib import asynccontextmanager, nullcontext

import httpx

from aicode.app.server.serving import listen, server, url_of

TOKEN = "a-token-for-the-tests/0123456789="
OWNER = {"authorization": f"Bearer {TOKEN}"}


@asynccontextmanager
async def served(guard):
    """A client that has the token."""
    listener, running = listen(0), server(guard)
    running.capture_signals = nullcontext
    task = asyncio.create_task(running.serve([listener]))
    options = {"headers": OWNER, "timeout": 60, "trust_env": False, "verify": False}  # certificates are slow to load
    try:
        async with httpx.AsyncClient(base_url=url_of(listener), **options) as client:
            client.guard = guard
            yield client
    finally:
        running.should_exit = True
        await task
