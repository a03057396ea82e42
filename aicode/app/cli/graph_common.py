"""What the `graph` commands share: their options, a fresh graph, and output."""

from __future__ import annotations

import functools
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from aicode.app.cli.common import config_option, echo, echo_json, echo_table, json_option
from aicode.context.code.graph import CodeGraph, project_root
from aicode.context.code.model import Link, Node
from aicode.context.code.query.nodes import Ambiguous
from aicode.text import visible

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_QUIET_SECONDS = 0.5

folder_argument = click.argument("folder", metavar="[PATH]", required=False, type=_FOLDER)
limit_option = click.option(
    "-n", "--limit", "--top", type=click.IntRange(1, 10**9), default=20, help="At most this many."
)


def graph_command(name: str, *, refresh: bool = True) -> Callable[[Callable[..., int | None]], click.Command]:
    """A command that is given the graph, brought up to date."""

    def decorate(function: Callable[..., int | None]) -> click.Command:
        @click.option("-p", "--path", type=_FOLDER, metavar="PATH", help="The project. Default: the one around here.")
        @click.option(
            "--db", type=click.Path(dir_okay=False, path_type=Path), help="Keep the graph there, not in the cache."
        )
        @functools.wraps(function)
        def call(path: Path | None, db: Path | None, folder: Path | None = None, **options: Any) -> int | None:
            with CodeGraph(folder or path or project_root(Path.cwd()), store=db) as graph:
                if refresh:
                    graph.refresh(ProgressLine())
                try:
                    return function(graph, **options)
                except Ambiguous as error:
                    if options["as_json"]:
                        echo_json({"candidates": as_data(error.candidates)})
                    raise

        return click.command(name)(config_option(json_option(call)))

    return decorate


class ProgressLine:
    """On a terminal, once a scan has taken a while. With `graph -v`, the end of each stage anywhere."""

    def __init__(self) -> None:
        self._due, self._shown = time.monotonic() + _QUIET_SECONDS, False
        self._verbose = click.get_current_context().meta.get("verbose")

    def __call__(self, stage: str, done: int, total: int) -> None:
        if done == total:
            line = f"{stage}: {total:,} files\n" if total else f"{stage}\n"
            click.echo("\r\x1b[K" * self._shown + line * bool(self._verbose), nl=False, err=True)
            self._shown = False
        elif time.monotonic() > self._due and sys.stderr.isatty():
            click.echo(f"\r{stage} {done:,} of {total:,} files\x1b[K", nl=False, err=True)
            self._due, self._shown = time.monotonic() + 0.1, True


def as_data(value: Any) -> Any:
    """Any answer of the graph's, as JSON has it."""
    if isinstance(value, Node):
        return {"id": value.id, "kind": value.kind, "name": value.name, **value.details}
    if isinstance(value, Link):
        return as_data(value.node) | {"edge": value.kind, "edge_line": value.line, "outgoing": value.outgoing}
    if isinstance(value, list | tuple):
        return [as_data(each) for each in value]
    if isinstance(value, dict):
        return {key: as_data(each) for key, each in value.items()}
    return as_data(vars(value)) if hasattr(value, "__dataclass_fields__") else value


def place(node: Node) -> str:
    return f"{node.file}:{node.line}"


def answer(as_json: bool, value: object, heading: str, rows: Iterable[Sequence[object]], empty: str = "None.") -> None:
    if as_json:
        echo_json(as_data(value))
    else:
        table(heading, rows, empty)


def table(heading: str, rows: Iterable[Sequence[object]], empty: str = "None.") -> None:
    cells = [[" ".join(visible(str(cell)).split()) for cell in row] for row in rows]
    if cells:
        echo_table([heading.split(), *cells])
    else:
        echo(empty)
