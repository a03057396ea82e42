"""What the commands share: options, the journal, questions and output."""

from __future__ import annotations

import functools
import json
import math
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from aicode.app.cli import completion
from aicode.errors import UsageError
from aicode.text import plain, visible

if TYPE_CHECKING:
    from aicode.engines.control.planning import Consent
    from aicode.engines.reports.lines import Line
    from aicode.engines.runs.journal import Journal
    from aicode.engines.workspace.checkout import Checkout

_COLOURS = {"good": "green", "bad": "red", "doubt": "yellow", "busy": "cyan"}


class Amount(click.FloatRange):
    """click's own takes `nan` and `inf`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if not math.isfinite(number := float(super().convert(value, param, ctx))):
            self.fail(f"{value} is not a number.", param, ctx)
        return number


def _collect_config(context: click.Context, _: click.Parameter, files: tuple[Path, ...]) -> None:
    context.meta.setdefault("config", []).extend(files)


config_option = click.option(
    "-c",
    "--config",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    expose_value=False,
    callback=_collect_config,
    help="Add a config file, which counts as trusted.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Put one JSON value on stdout.")
run_argument = click.argument("name", metavar="RUN", shell_complete=completion.runs)


def config_files() -> list[Path]:
    return list(click.get_current_context().meta.get("config", []))


def command(name: str) -> Callable[[Callable[..., Awaitable[int | None]]], click.Command]:
    """A command that is given the journal, and returns its exit code."""

    def decorate(function: Callable[..., Awaitable[int | None]]) -> click.Command:
        @functools.wraps(function)
        def call(**options: Any) -> int | None:
            return with_journal(functools.partial(function, **options))

        return click.command(name)(config_option(json_option(call)))

    return decorate


def with_journal(function: Callable[[Journal], Awaitable[int | None]]) -> int | None:
    import asyncio

    from aicode.engines.runs.journal import open_journal

    async def call() -> int | None:
        async with open_journal() as journal:
            return await function(journal)

    return asyncio.run(call())


def repository(*, offer_init: bool = True) -> Checkout:
    from aicode.engines.workspace.checkout import Checkout, NotARepository
    from aicode.git import Git

    here = Path.cwd()
    try:
        return Checkout.around(here)
    except NotARepository:
        if not (offer_init and can_ask() and confirm(f"{here} is not in a git repository. Run `git init` here?")):
            raise
    Git(here)("init", "-q")
    return Checkout.around(here)


def repository_if_any() -> Checkout | None:
    from aicode.engines.workspace.checkout import NotARepository

    try:
        return repository(offer_init=False)
    except NotARepository:
        return None


async def locate(journal: Journal, name: str) -> tuple[Checkout | None, str]:
    from aicode.engines.control.watching import find

    checkout = repository_if_any()
    return checkout, await find(journal, checkout, name)


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str, *, default: bool = False) -> bool:
    import signal

    # asyncio defers Ctrl-C to its loop, which is not running while we wait for the answer.
    deferring = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return click.confirm(plain(question), default=default, err=True)
    finally:
        signal.signal(signal.SIGINT, deferring)


def show_consent(consent: Consent, *, err: bool = True) -> None:
    for heading, lines in consent.sections.items():
        click.secho(f"{heading}:", bold=True, err=err)
        for line in lines:
            click.echo("  " + visible(line).replace("\n", "\n  "), err=err)


def ask_consent(consent: Consent) -> None:
    show_consent(consent)
    if not can_ask():
        raise UsageError("This project is not trusted yet. If the above is fine, add --yes or run `aicode trust`.")
    if not confirm("Go ahead, and remember that for this project?", default=True):
        raise UsageError("Nothing was started.")


def echo(text: str = "", *, err: bool = False, **style: Any) -> None:
    click.secho(plain(text), err=err, **style)


def echo_line(line: Line, *, err: bool = False, indent: str = "", **style: Any) -> None:
    from aicode.engines.reports.lines import MARKS

    mark = click.style(MARKS[line.tone], fg=_COLOURS.get(line.tone))
    text = plain(line.text).replace("\n", f"\n{indent}  ")
    click.echo(f"{indent}{mark} {click.style(text, dim=line.tone == 'detail' or None, **style)}", err=err)


def echo_table(rows: list[list[str]]) -> None:
    """The first row is the heading."""
    widths = [max(_width(row[column]) for row in rows) for column in range(len(rows[0]))]
    for row in rows:
        cells = (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=False))
        echo("  ".join(cells).rstrip(), bold=row is rows[0] or None)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def report(as_json: bool, value: object, text: str) -> None:
    if as_json:
        echo_json(value)
    else:
        echo(text)


def echo_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))
