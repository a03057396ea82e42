"""`aicode completion`, and what the shell is offered at a Tab."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from aicode.errors import AicodeError
from aicode.text import one_line

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from aicode.engines.control.project import Project
    from aicode.engines.runs.journal import Journal
    from aicode.engines.workspace.checkout import Checkout

Completer = Callable[[click.Context, click.Parameter, str], "list[CompletionItem]"]
Names = Callable[["Journal", "Checkout | None", click.Context], Awaitable[dict[str, str]]]
_WORD = re.compile(r"\w[\w.:@+-]*")
"""bash puts a name on the command line unquoted."""
_MOST_RUNS = 50


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def cli(context: click.Context, shell: str) -> None:
    """Print the script that has a shell complete commands and names.

    \b
    bash, in ~/.bashrc:               eval "$(aicode completion bash)"
    zsh, in ~/.zshrc after compinit:  eval "$(aicode completion zsh)"
    fish, in config.fish:             aicode completion fish | source
    """
    from click.shell_completion import get_completion_class

    kind = get_completion_class(shell)
    assert kind
    script = kind(context.find_root().command, {}, "aicode", "_AICODE_COMPLETE").source()
    click.echo(script.replace('string split ","', 'string split -m 1 ","'))  # or fish would cut `a,b` short


def _completer(names: Names) -> Completer:
    """`names` gives each with its description. After a comma, another one begins."""

    def complete(context: click.Context, _: click.Parameter, typed: str) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        from aicode.app.cli import common

        found: dict[str, str] = {}

        async def look(journal: Journal) -> None:
            found.update(await names(journal, common.repository_if_any(), context))

        with suppress(AicodeError, OSError):  # the command itself will say what is wrong
            common.with_journal(look)
        before, comma, start = typed.rpartition(",")
        fitting = (name for name in found if name.startswith(start) and _WORD.fullmatch(name))
        return [CompletionItem(before + comma + name, help=one_line(found[name], 60)) for name in fitting]

    return complete


@_completer
async def runs(journal: Journal, checkout: Checkout | None, _: click.Context) -> dict[str, str]:
    from aicode.engines.control.watching import look_at_own

    states = [sighting.state for sighting in await look_at_own(journal, checkout, _MOST_RUNS)]
    return {state.id: f"{state.status}: {state.title}" for state in states} | {"last": "the newest run"}


@_completer
async def steps(journal: Journal, checkout: Checkout | None, context: click.Context) -> dict[str, str]:
    work = (step for step in await journal.steps(await _run(journal, checkout, context)) if step.is_work)
    return {str(number): f"{step.name} {step.agent}" for number, step in enumerate(work, 1)}


@_completer
async def lanes(journal: Journal, checkout: Checkout | None, context: click.Context) -> dict[str, str]:
    state = await journal.state(await _run(journal, checkout, context))
    return {name: lane.agent for name, lane in state.lanes.items()}


@_completer
async def agents(journal: Journal, checkout: Checkout | None, context: click.Context) -> dict[str, str]:
    candidates = (await _project(journal, checkout, context)).roster.candidates
    return {name: each.agent.backend for name, each in candidates.items() if not each.problem}


@_completer
async def workflows(journal: Journal, checkout: Checkout | None, context: click.Context) -> dict[str, str]:
    return {name: each.description for name, each in (await _project(journal, checkout, context)).workflows.items()}


def files(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    from click.shell_completion import CompletionItem

    return [CompletionItem(typed, type="file")]


async def _run(journal: Journal, checkout: Checkout | None, context: click.Context) -> str:
    from aicode.engines.control.watching import find

    # Before an option that still lacks its value, click leaves the arguments unparsed.
    return await find(journal, checkout, context.params.get("name") or [*context.args, "last"][0])


async def _project(journal: Journal, checkout: Checkout | None, context: click.Context) -> Project:
    from aicode.engines.control.planning import load_project

    return (await load_project(journal, checkout, context.meta.get("config", [])))[0]
