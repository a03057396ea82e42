"""`aicode mcp repl`: the tools by hand, through a real client."""

import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import click
import mcp_types as types
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError
from mcp.server.lowlevel import Server

from aicode.app.cli.common import echo, echo_table
from aicode.errors import UsageError, suggest
from aicode.text import one_line

_HELP = """TOOL NAME=VALUE…   Call a tool. Arguments that come in order need no names
TOOL {JSON}        The same
tools              List the tools
help TOOL          Show its arguments
resources          List the resources
read URI           Show one
quit"""


def converse(server: Server[None]) -> int:
    """The client has a thread of its own, so that Ctrl-C and line editing work as in any shell."""
    failed = False
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        tools = {tool.name: tool for tool in portal.call(client.list_tools).tools}
        for line in _lines(list(tools)):
            obeying = portal.start_task_soon(_obey, client, tools, line)
            try:
                obeying.result()
            except (UsageError, MCPError) as error:
                echo(str(error), err=True, fg="red")
                failed = True
            except KeyboardInterrupt:
                obeying.cancel()
    return int(failed and not sys.stdin.isatty())


def _lines(names: list[str]) -> Iterator[str]:
    if is_typed := sys.stdin.isatty():
        import readline

        words = [*names, "tools", "help", "resources", "read", "quit"]
        readline.set_completer(lambda start, n: [*(f"{it} " for it in words if it.startswith(start)), None][n])
        readline.parse_and_bind("bind ^I rl_complete" if "libedit" in (readline.__doc__ or "") else "tab: complete")
        echo(f"{len(names)} tools. Tab completes a name, and `help` says more.", dim=True)
    with suppress(EOFError):
        while True:
            try:
                line = input("mcp> " * is_typed).strip()
            except KeyboardInterrupt:
                click.echo()
                continue
            if line in ("quit", "exit"):
                return
            yield from [line] * bool(line)


async def _obey(client: Client, tools: dict[str, types.Tool], line: str) -> None:
    word, _, rest = line.partition(" ")
    match word, rest.strip():
        case "tools", _:
            echo_table([["TOOL", "WHAT"], *([name, one_line(it.description or "", 90)] for name, it in tools.items())])
        case "help", "":
            echo(_HELP)
        case "help", name:
            _describe(_named(tools, name))
        case "resources", _:
            found = (await client.list_resources()).resources
            echo_table([["URI", "WHAT"], *([it.uri, it.description or ""] for it in found)])
        case "read", uri:
            echo("".join(getattr(part, "text", "") for part in (await client.read_resource(uri)).contents))
        case name, words:
            result = await client.call_tool(name, _arguments(_named(tools, name), words), progress_callback=_progress)
            if result.is_error:
                raise UsageError("".join(getattr(part, "text", "") for part in result.content))
            echo(json.dumps(result.structured_content, indent=2, ensure_ascii=False))


async def _progress(progress: float, total: float | None, message: str | None) -> None:
    echo(message or "", err=True, dim=True)


def _named(tools: dict[str, types.Tool], name: str) -> types.Tool:
    if name not in tools:
        raise UsageError(f"There is no tool '{one_line(name)}'. {suggest(name, tools)}")
    return tools[name]


def _describe(tool: types.Tool) -> None:
    rows = [
        [name, json.dumps(it["default"]) if "default" in it else "required", it.get("description", "")]
        for name, it in tool.input_schema["properties"].items()
    ]
    echo(tool.description or "")
    echo_table([["ARGUMENT", "DEFAULT", "WHAT"], *rows] if rows else [["It takes no arguments."]])


def _arguments(tool: types.Tool, text: str) -> dict[str, Any]:
    """Values stay text, which the server reads as numbers and truth values where it needs those."""
    try:
        if text.startswith("{"):
            return dict(json.loads(text))
        words = shlex.split(text)
    except ValueError as error:
        raise UsageError(f"Cannot read the arguments: {error}.") from None
    known, given = tool.input_schema["properties"], dict[str, Any]()
    for word in words:
        name, equals, value = word.partition("=")
        if not (equals and name.isidentifier()):
            name, value = next((name for name in known if name not in given), ""), word
        if not name:
            raise UsageError(f"There are too many arguments. See `help {tool.name}`.")
        given[name] = value.split(",") if known.get(name, {}).get("type") == "array" else value
    return given
