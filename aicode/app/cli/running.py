"""Commands that start a run or change its course."""

from __future__ import annotations

import functools
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from aicode.app.cli import common
from aicode.app.cli.common import command, config_option, echo, json_option, locate, run_argument
from aicode.engines.control.standby import Standby
from aicode.errors import UsageError

if TYPE_CHECKING:
    from aicode.engines.control.planning import Draft
    from aicode.engines.runs.journal import Journal

_detach = click.option("--detach", is_flag=True, help="Do not follow the run.")
_dollars = click.option("--budget", type=common.Amount(0, min_open=True), metavar="USD", help="Stop at this cost.")
_tokens = click.option("--token-budget", type=click.IntRange(1), metavar="N", help="Stop at this many tokens.")
_verbose = click.option("-v", "--verbose", is_flag=True, help="Show all output of agents and checks.")


@click.command("run")
@click.argument("words", metavar="TASK", nargs=-1)
@click.option("-f", "--file", metavar="FILE", help="Read the task from a file, or from stdin with -.")
@click.option("-w", "--workflow", default="default", metavar="NAME", help="See `aicode workflows`.")
@click.option("--agent", metavar="NAME", help="Use this agent for every step.")
@click.option("--check", "checks", multiple=True, metavar="CMD", help="Judge by this command instead. Repeatable.")
@click.option("-m", "--max-iterations", type=click.IntRange(0, 100), metavar="N", help="Rounds of repair and review.")
@click.option("--base", metavar="REF", help="With review-only: review everything since REF.")
@click.option("--offline", is_flag=True, help="Use local agents only, and install nothing.")
@click.option("--allow", multiple=True, metavar="CMD", help="Let editing agents run this too. Repeatable.")
@_dollars
@_tokens
@click.option("-y", "--yes", is_flag=True, help="Answer yes to the first run's question.")
@click.option("--dry-run", is_flag=True, help="Show the plan and the first prompt, and start nothing.")
@click.option("-o", "--output", "--agents", "foreign", hidden=True, multiple=True)  # other tools' flags
@_detach
@_verbose
@json_option
@config_option
def run(**options: Any) -> int | None:
    """Carry out a task in a private copy, and follow it."""
    if options.pop("foreign"):
        echo("--output and --agents have no effect. To choose who works, use --agent or --workflow.", err=True)
    standby = None if options["dry_run"] else Standby()
    return common.with_journal(functools.partial(_run, standby=standby, **options))


async def _run(
    journal: Journal,
    *,
    standby: Standby | None,
    words: tuple[str, ...],
    file: str | None,
    checks: tuple[str, ...],
    allow: tuple[str, ...],
    budget: float | None,
    token_budget: int | None,
    yes: bool,
    dry_run: bool,
    detach: bool,
    verbose: bool,
    as_json: bool,
    **choices: Any,
) -> int:
    from aicode.engines.control import planning, steering
    from aicode.engines.control.order import Order
    from aicode.engines.runs.plan import Budget

    task, files = _text(words, file), common.config_files()
    choices |= {"checks": list(checks), "allow": list(allow), "budget": Budget(budget, token_budget)}
    order = Order(task=task, config_files=files, attended=common.can_ask(), **choices)
    checkout = common.repository()
    draft = await planning.draft(journal, checkout, order)
    if dry_run:
        return _show_draft(draft, as_json)
    if draft.consent:
        if not yes:
            common.ask_consent(draft.consent)
        await planning.grant(journal, checkout, draft.consent)
    run_id = await steering.start(journal, checkout, draft.plan, standby)
    echo(f"Run {run_id}", err=True, bold=True)
    _show_plan(draft, err=True)
    return await _follow(journal, run_id, 0, detach=detach, verbose=verbose, as_json=as_json)


@command("attach")
@run_argument
@_verbose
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


@command("resume")
@run_argument
@click.option("--allow", is_flag=True, help="Allow the commands that its agents were refused.")
@_dollars
@_tokens
@_detach
@_verbose
async def resume(
    journal: Journal, name: str, allow: bool, budget: float | None, token_budget: int | None, **options: bool
) -> int:
    """Go on with a stopped run, repeating no finished step."""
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
    return await _follow(journal, run_id, after, **options)


@command("say")
@run_argument
@click.argument("words", metavar="TEXT", nargs=-1)
@click.option("-f", "--file", metavar="FILE", help="Read the text from a file, or from stdin with -.")
@click.option("--now", is_flag=True, help="Interrupt the agent that is working.")
@_detach
@_verbose
async def say(journal: Journal, name: str, words: tuple[str, ...], file: str | None, now: bool, **options: bool) -> int:
    """Steer a live run, answer it, or follow up on its result."""
    from aicode.engines.control import steering

    checkout, run_id = await locate(journal, name)
    after = await journal.tail(run_id, 0)
    await steering.say(journal, checkout, run_id, _text(words, file) or "", now=now)
    return await _follow(journal, run_id, after, **options)


@command("rewind")
@run_argument
@click.argument("step")
@_detach
@_verbose
async def rewind(journal: Journal, name: str, step: str, **options: bool) -> None:
    """Go back to how a step left the files.

    STEP is a number from `aicode show`, or a step's name.
    """
    from aicode.engines.control import steering

    checkout, run_id = await locate(journal, name)
    after = await journal.tail(run_id, 0)
    await steering.rewind(journal, checkout, run_id, step)
    await _follow(journal, run_id, after, **options)


@command("open")
@run_argument
@click.option("--shell", is_flag=True, help="Open a shell there instead.")
@_detach
@_verbose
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
    return await _follow(journal, run_id, after, **options)


async def _follow(journal: Journal, run_id: str, after: int, *, detach: bool, verbose: bool, as_json: bool) -> int:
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


def _text(words: tuple[str, ...], file: str | None) -> str | None:
    from aicode.config.files import read_stream, read_text
    from aicode.engines.control.order import MAX_TASK_BYTES

    if file and words:
        raise UsageError("Give the text either as words or with -f, not both.")
    if file == "-":
        return read_stream(sys.stdin.buffer, "stdin", MAX_TASK_BYTES)
    return read_text(Path(file), MAX_TASK_BYTES) if file else " ".join(words) if words else None


def _show_plan(draft: Draft, *, err: bool) -> None:
    plan = draft.plan
    echo(f"  Steps:  {' → '.join(map(str, plan.stages))}", err=err)
    for check in plan.checks:
        echo(f"  Check:  {check}", err=err)
    for note in plan.notes:
        echo(f"  Note:   {note}", err=err)


def _show_draft(draft: Draft, as_json: bool) -> int:
    from aicode.engines.runs.briefing import opening_prompt

    plan = draft.plan
    prompt = opening_prompt(plan, plan.stages[0].task, {"diff": "(the diff)", "checks": "(the checks' results)"})
    if as_json:
        steps = [{"name": stage.task, "agent": stage.agent} for stage in plan.stages]
        checks = [{"name": check.name, "run": check.run, "cwd": check.cwd} for check in plan.checks]
        about = {"workflow": plan.workflow, "steps": steps, "checks": checks, "notes": plan.notes}
        common.echo_json(about | {"trusted": not draft.consent, "prompt": prompt})
        return 0
    echo(f"Workflow {plan.workflow}", bold=True)
    _show_plan(draft, err=False)
    echo(f"\n{prompt}")
    return 0
