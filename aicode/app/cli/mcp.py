"""`aicode mcp`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from aicode.app.cli.common import config_files, config_option, echo
from aicode.errors import UsageError

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

_PORT = 8766


def _keep(context: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> None:
    context.meta.setdefault(option.name or "", []).extend(values)


def _shared(command: Callable[..., Any]) -> Callable[..., Any]:
    """They may come before `repl` or after it."""
    kept: dict[str, Any] = {"multiple": True, "expose_value": False, "callback": _keep}
    groups = "Only these of: runs, graph, memory, code, security, testing, devops, research."
    folder = click.Path(exists=True, file_okay=False, path_type=Path)
    command = click.option("-p", "--path", type=folder, help="The project. Default: the one here.", **kept)(command)
    return config_option(click.option("--toolsets", metavar="A,B", help=groups, **kept)(command))


@click.group("mcp", invoke_without_command=True, subcommand_metavar="[repl]")
@_shared
@click.option("--http", is_flag=True, help="Serve streamable HTTP on loopback, behind a token, and not stdio.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help=f"With --http. Default: {_PORT}.")
@click.option("--token-file", type=click.Path(dir_okay=False, path_type=Path), help="With --http: your own token.")
@click.pass_context
def cli(context: click.Context, http: bool, port: int | None, token_file: Path | None) -> None:
    """Serve runs, the code graph, the memory and the analysers over MCP."""
    if not http and (port is not None or token_file):
        raise UsageError("--port and --token-file are for --http. Add it.")
    if context.invoked_subcommand:
        return
    if http:
        _serve_http(_PORT if port is None else port, token_file)
        return
    import asyncio

    from aicode.app.mcp.server import serve_on_stdio

    server = _server()
    if sys.stdin.isatty():
        echo("Waiting for an MCP client on stdin. To try the tools by hand: aicode mcp repl", err=True)
    asyncio.run(serve_on_stdio(server))


@cli.command()
@_shared
def repl() -> int:
    """Try the tools by hand."""
    from aicode.app.mcp.repl import converse

    return converse(_server())


def _choices() -> tuple[Path, list[Path], list[str]]:
    from aicode.app.mcp.toolsets import chosen

    given = click.get_current_context().meta
    return [Path.cwd(), *given["path"]][-1], config_files(), chosen(given["toolsets"])


def _server() -> Server[None]:
    from aicode.app.mcp.server import make_server
    from aicode.app.mcp.session import Session

    folder, files, toolsets = _choices()
    return make_server(Session(folder, files), toolsets)


def _serve_http(port: int, token_file: Path | None) -> None:
    from aicode.app.mcp import http
    from aicode.app.server import serving, tokens
    from aicode.app.server.guard import Guard

    guarded = Guard(http.alone(http.asgi_app(*_choices())), tokens.load_token(token_file))
    with serving.listen(port) as listener:
        echo(f"MCP is at {serving.url_of(listener)}{http.PATH}", err=True, bold=True)
        echo(f"Send `Authorization: Bearer TOKEN`, with the token in {token_file or tokens.token_path()}", err=True)
        serving.server(guarded).run([listener])
