"""What the `memory` commands share: the open memory, its settings, the model, and output."""

from __future__ import annotations

import asyncio
import functools
import re
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from typing import Any

import click
import msgspec

from aicode.app.cli.common import (
    config_files,
    config_option,
    echo,
    echo_json,
    echo_table,
    json_option,
    repository_if_any,
)
from aicode.context.memory.memory import open_memory
from aicode.context.memory.model import NODE_TYPES, Node, day_of
from aicode.context.search.models import NoModel, fetch, should_fetch
from aicode.engines.control.memory_settings import MemoryOptions, memory_options

TYPE = click.Choice(NODE_TYPES, case_sensitive=False)
SCOPE = click.Choice(["project", "global"], case_sensitive=False)
_DAYS = {"h": 1 / 24, "": 1, "d": 1, "w": 7, "m": 30, "y": 365}
_BAR = 24


def memory_command(
    name: str, *, searches: bool = False
) -> Callable[[Callable[..., Awaitable[int | None]]], click.Command]:
    """A command that is given this project's memory. Only one that searches needs the settings."""

    def decorate(function: Callable[..., Awaitable[int | None]]) -> click.Command:
        async def with_memory(**given: Any) -> int | None:
            checkout = repository_if_any()
            options = await memory_options(checkout, config_files(), warn) if searches else MemoryOptions()
            project, root = (checkout.project, checkout.root) if checkout else ("", None)
            async with open_memory(project, root, options) as memory:
                return await function(memory, **given)

        @functools.wraps(function)
        def call(**given: Any) -> int | None:
            return asyncio.run(with_memory(**given))

        return click.command(name)(config_option(json_option(call)))

    return decorate


class Age(click.ParamType):  # type: ignore[type-arg]
    """In days."""

    name = "age"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if not (age := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([hdwmy]?)", value.strip().lower())):
            self.fail(f"'{value}' is no age. Write one like 12h, 30d, 8w, 6m or 1y.", param, ctx)
        return float(age[1]) * _DAYS[age[2]]


class Moment(Age):
    """A local date, or so long ago."""

    name = "when"

    def __init__(self, *, ends_day: bool = False) -> None:
        self._ends_day = ends_day

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if not re.match(r"\d+[-/]", value):
            return time.time() - super().convert(value, param, ctx) * 86400
        try:
            return datetime.fromisoformat(value).timestamp() + 86400 * (self._ends_day and ":" not in value)
        except (ValueError, OverflowError):
            self.fail(f"'{value}' is no date. Write one like 2027-01-31, or an age like 30d.", param, ctx)


class ProgressBar:
    """On a terminal."""

    def __init__(self) -> None:
        self._due = 0.0

    def __call__(self, what: str, done: int, total: int) -> None:
        if sys.stderr.isatty() and (done >= total or time.monotonic() > self._due):
            bar = f"{what} {'█' * (_BAR * done // total):░<{_BAR}} {done / total:.0%}"
            click.echo(f"\r{bar * (done < total)}\x1b[K", nl=False, err=True)
            self._due = time.monotonic() + 0.1


def fetch_model(options: MemoryOptions) -> None:
    import signal

    echo(f"Fetching {options.model} from the Hugging Face hub, once.", err=True)
    deferring = signal.signal(signal.SIGINT, signal.default_int_handler)  # asyncio's loop is not running meanwhile
    try:
        fetch(options.model, ProgressBar())
    finally:
        signal.signal(signal.SIGINT, deferring)


def fetch_on_first_use(options: MemoryOptions) -> None:
    try:
        if should_fetch(options):
            fetch_model(options)
    except NoModel as error:
        warn(str(error))


def warn(text: str) -> None:
    echo(text, err=True, fg="yellow")


def echo_data(value: object) -> None:
    echo_json(msgspec.to_builtins(value))


def echo_nodes(nodes: Sequence[Node], column: str, values: Sequence[str]) -> None:
    rows = [
        [node.id, node.type, day_of(node.created), value, "".join(f"[{flag}] " for flag in node.flags) + node.title]
        for node, value in zip(nodes, values, strict=True)
    ]
    echo_table([["ID", "TYPE", "DATE", column, "TEXT"], *rows])
