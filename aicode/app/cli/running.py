"""Commands that follow a run or change its course."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from aicode.app.cli import common, completion
from aicode.app.cli.common import command, echo, locate, run_argument
from aicode.errors import UsageError

if TYPE_CHECKING:
    from aicode.engines.runs.journal import Journal

detach_option = click.option("--detach", is_flag=True, help="Do not follow the run.")
dollars_option = click.option(
    "--budget", type=common.Amount(0, min_open=True), metavar="USD", help="Stop at this cost."
)
tokens_option = click.option("--token-budget", type=click.IntRange(1), metavar="N", help="Stop at this many tokens.")
verbose_option = click.option("-v", "--verbose", is_flag=True, help="Show all output of agents and checks.")


@command("attach")
@run_argument
@verbose_option
async def attach(journal: Journal, name: str, verbose: bool, as_json: bool) -> int:
    """Follow a run to its end. Ctrl-C leaves it going."""
    from aicode.app.cli.following import follow_to_end, print_result

    _, run_id = await locate(journal, name)
    after = await journal.tail(run_id, 500_000)
    await follow_to_end(journal, run_id, after, verbose=verbose, owns=False)
    return await print_result(journal, run_id, as_json=as_json)


@command("cancel")
@run_argument
async def cancel(journal: Journal, name: str, as_json: bool) -> None:
    """Stop a run and all its processes. Its work is kept."""
    from aicode.app.cli.following import print_result
    from aicode.engines.control import steering

    _, run_id = await locate(journal, name)
    if not await steering.cancel(journal, run_id):
        echo(f"Run {run_id} had already ended.", err=True)
    await print_result(journal, run_id, as_json=as_json)


@command("pause")
@run_argument
async def pause(journal: Journal, name: str, as_json: bool) -> None:
    """Let the steps under way finish, and start no more."""
    from aicode.engines.control import steering

    _, run_id = await locate(journal, name)
    await steering.pause(journal, run_id)
    said = f"Run {run_id} will pause after its current step. To go on: aicode resume {run_id}"
    common.report(as_json, {"id": run_id, "paused": True}, said)


@command("resume")
@run_argument
@click.option("--allow", is_flag=True, help="Allow the commands that its agents were refused.")
@dollars_option
@tokens_option
@detach_option
@verbose_option
async def resume(
    journal: Journal, name: str, allow: bool, budget: float | None, token_budget: int | None, **options: bool
) -> int:
    """Go on with a stopped or paused run, repeating no finished step."""
    from aicode.engines.control import steering
    from aicode.engines.runs.plan import Budget

    checkout, run_id = await locate(journal, name)
    after = await journal.tail(run_id, 0)
    if allow and (budget or token_budget):
        raise UsageError("Give the higher budget and --allow one after the other.")
    if allow:
        await steering.allow(journal, checkout, run_id, (await journal.state(run_id)).refused)
    else:
        await steering.resume(journal, checkout, run_id, Budget(budget, token_budget))
    return await follow(journal, run_id, after, **options)


@command("say")
@run_argument
@click.argument("words", metavar="TEXT", nargs=-1)
@click.option(
    "-f",
    "--file",
    metavar="FILE",
    shell_complete=completion.files,
    help="Read the text from a file, or from stdin with -.",
)
@click.option("--now", is_flag=True, help="Interrupt the agent that is working.")
@detach_option
@verbose_option
async def say(journal: Journal, name: str, words: tuple[str, ...], file: str | None, now: bool, **options: bool) -> int:
    """Steer a live run, answer it, or follow up on its result."""
    from aicode.engines.control import steering

    checkout, run_id = await locate(journal, name)
    after = await journal.tail(run_id, 0)
    await steering.say(journal, checkout, run_id, given_text(words, file) or "", now=now)
    return await follow(journal, run_id, after, **options)


@command("rewind")
@run_argument
@click.argument("step", shell_complete=completion.steps)
@detach_option
@verbose_option
async def rewind(journal: Journal, name: str, step: str, **options: bool) -> None:
    """Go back to how a step left the files.

    STEP is a number from `aicode show`, or a step's name.
    """
    from aicode.engines.control import steering

    checkout, run_id = await locate(journal, name)
    after = await journal.tail(run_id, 0)
    await steering.rewind(journal, checkout, run_id, step)
    await follow(journal, run_id, after, **options)


@command("pick")
@run_argument
@click.argument("candidate", shell_complete=completion.lanes)
@detach_option
@verbose_option
async def pick(journal: Journal, name: str, candidate: str, **options: bool) -> int:
    """Take another of a race's candidates as the result.

    CANDIDATE is its letter, or its agent's name.
    """
    from aicode.engines.control import steering

    checkout, run_id = await locate(journal, name)
    after = await journal.tail(run_id, 0)
    await steering.pick(journal, checkout, run_id, candidate)
    return await follow(journal, run_id, after, **options)


@command("open")
@run_argument
@click.option("--shell", is_flag=True, help="Open a shell there instead.")
@detach_option
@verbose_option
async def open_run(journal: Journal, name: str, shell: bool, **options: bool) -> int:
    """Pause a run, and go on in the agent's own interface."""
    from aicode.engines.control import visiting

    _, run_id = await locate(journal, name)
    if not common.can_ask():
        raise UsageError("This needs a terminal. `aicode show RUN --json` gives the workspace's path.")
    async with visiting.visit(journal, run_id, shell=shell) as visit:
        after = await journal.tail(run_id, 0)
        echo(f"Opening {visit.what} in {visit.cwd}. Leave it to go on; your edits become a step.", err=True)
        visit.enter()
    return await follow(journal, run_id, after, **options)


async def follow(journal: Journal, run_id: str, after: int, *, detach: bool, verbose: bool, as_json: bool) -> int:
    from aicode.app.cli.following import follow_to_end, print_result

    if not detach:
        await follow_to_end(journal, run_id, after, verbose=verbose, owns=True)
        return await print_result(journal, run_id, as_json=as_json)
    if as_json:
        await print_result(journal, run_id, as_json=True)
    else:
        echo(f"To follow it: aicode attach {run_id}", err=True)
        echo(run_id)
    return 0


def given_text(words: tuple[str, ...], file: str | None) -> str | None:
    from aicode.config.files import read_stream, read_text
    from aicode.engines.control.order import MAX_TASK_BYTES

    if file and words:
        raise UsageError("Give the text either as words or with -f, not both.")
    if file == "-":
        return read_stream(sys.stdin.buffer, "stdin", MAX_TASK_BYTES)
    return read_text(Path(file), MAX_TASK_BYTES) if file else " ".join(words) if words else None
