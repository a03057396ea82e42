"""The MCP server, on stdio, that an agent's CLI starts for one step. Its argument is a `Loan`'s manifest.

A CLI waits for its servers before it calls its model, and the SDK takes half a second to load. So this speaks the few
messages that a server of tools needs by itself, and loads nothing until a tool is called.
"""

import json
import os
import sys
from collections.abc import Callable
from functools import cache

from aicode import __version__

Json = dict[str, object]
_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_INSTRUCTIONS = "A graph of this workspace's code, which follows your edits, and the project's memory. All only read."
_NO_SUCH_METHOD, _INTERNAL_ERROR = -32601, -32603


def serve(manifest: dict[str, Json]) -> None:
    @cache
    def caller() -> Callable[[str, Json], Json]:
        import asyncio

        from aicode.context.tools.lending import Lender

        loop, lender = asyncio.new_event_loop(), Lender(manifest["loan"])
        return lambda name, arguments: loop.run_until_complete(lender.call(name, arguments))

    handlers: dict[str, Callable[..., Json]] = {
        "initialize": _greet,
        "ping": lambda _: {},
        "tools/list": lambda _: {"tools": manifest["tools"]},
        "tools/call": lambda params: caller()(params["name"], params.get("arguments") or {}),
    }
    for message in map(json.loads, filter(bytes.strip, sys.stdin.buffer)):
        if "id" in message and "method" in message:
            reply = _reply(handlers.get(message["method"]), message.get("params") or {})
            sys.stdout.write(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}) + "\n")
            sys.stdout.flush()


def _reply(handler: Callable[[Json], Json] | None, params: Json) -> Json:
    if not handler:  # to `server/discover`, this tells a newer client to shake hands
        return {"error": {"code": _NO_SUCH_METHOD, "message": "Method not found"}}
    try:
        return {"result": handler(params)}
    except Exception as error:
        return {"error": {"code": _INTERNAL_ERROR, "message": f"Internal error: {error!r}"}}


def _greet(params: Json) -> Json:
    wanted = params.get("protocolVersion")
    return {
        "protocolVersion": wanted if wanted in _VERSIONS else _VERSIONS[0],
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "aicode", "version": __version__},
        "instructions": _INSTRUCTIONS,
    }


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as file:  # noqa: PTH123 - pathlib is slow to load too
        serve(json.load(file))
    os._exit(0)  # the memory's thread would keep it alive
