"""Commands that start a run: one for each strategy."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from aicode.app.cli import common, completion, running
from aicode.app.cli.common import config_option, echo, json_option
from aicode.engines.control.standby import Standby

if TYPE_CHECKING:
    from aicode.engines.control.planning import Draft
    from aicode.engines.runs.journal import Journal

_SHARED = [
    click.option(
        "-f",
        "--file",
        metavar="FILE",
        shell_complete=completion.files,
        help="Read the task from a file, or from stdin with -.",
    ),
    click.option("--agent", metavar="NAME", shell_complete=completion.agents, help="Use this agent for every step."),
    click.option("--check", "checks", multiple=True, metavar="CMD", help="Judge by this command instead. Repeatable."),
    click.option("-m", "--max-iterations", type=click.IntRange(0, 100), metavar="N", help="Rounds of repair."),
    click.option("--offline", is_flag=True, help="Use local agents only, and install nothing."),
    click.option("--allow", multiple=True, metavar="CMD", help="Let editing agents run this too. Repeatable."),
    running.dollars_option,
    running.tokens_option,
    click.option("-y", "--yes", is_flag=True, help="Answer yes to the first run's question."),
    click.option("--dry-run", is_flag=True, help="Show the plan and the first prompt, and start nothing."),
    running.detach_option,
    running.verbose_option,
    json_option,
    config_option,
]
_reviewer = click.option("--reviewer", metavar="NAME", shell_complete=completion.agents, help="The agent that reviews.")


def _agents(help_text: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
        return [name.strip() for text in given for name in text.split(",") if name.strip()]

    return click.option(
        "--agents", multiple=True, metavar="A,B", callback=names, shell_complete=completion.agents, help=help_text
    )


def _starter(name: str, strategy: str, what: str = "TASK") -> Callable[[Callable[..., None]], click.Command]:
    """The function has the command's own options and help, and may adjust the options that it is given."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def call(**options: Any) -> int | None:
            standby = None if options["dry_run"] else Standby()
            function(options)
            return common.with_journal(functools.partial(_start, standby=standby, strategy=strategy, **options))

        command = click.command(name)(click.argument("words", metavar=what, nargs=-1)(call))
        return functools.reduce(lambda command, option: option(command), _SHARED, command)

    return decorate


@_starter("run", "workflow")
@click.option(
    "-w",
    "--workflow",
    default="default",
    metavar="NAME",
    shell_complete=completion.workflows,
    help="See `aicode workflows`.",
)
@click.option("--base", metavar="REF", help="With review-only: review everything since REF.")
@click.option("-o", "--output", "--agents", "foreign", hidden=True, multiple=True)  # other tools' flags
def run(options: dict[str, Any]) -> None:
    """Carry out a task in a private copy, and follow it."""
    if options.pop("foreign"):
        echo("--output and --agents have no effect. To choose who works, use --agent or --workflow.", err=True)


@_starter("team", "team")
@click.option("-t", "--max-turns", type=click.IntRange(1, 1000), metavar="N", help="Stop after this many turns.")
def team(_: dict[str, Any]) -> None:
    """Give a task to a team of roles, who talk it through.

    To join in: aicode say RUN "@qa try an empty file"
    """


@_starter("race", "race")
@_agents("Who races. A name may repeat.")
@click.option("-n", "--times", type=click.IntRange(1, 26), metavar="N", help="Enter each agent this often.")
@_reviewer
@click.option("--first", is_flag=True, help="Stop at the first candidate that is verified.")
def race(_: dict[str, Any]) -> None:
    """Let several agents try a task, and pick by evidence."""


@_starter("swarm", "swarm", "GOAL")
@_agents("Who takes the tasks, in turn. The first also plans.")
@_reviewer
@click.option("--workers", type=click.IntRange(1, 64), metavar="N", help="Tasks at once.")
@click.option("--plan", type=click.Path(path_type=Path), metavar="FILE", help="Your own tasks, in JSON or YAML.")
@click.option("--approve", is_flag=True, help="Show the plan, and wait for a yes.")
def swarm(options: dict[str, Any]) -> None:
    """Plan a large goal, work its parts in parallel, and merge them."""
    if path := options.pop("plan"):
        from aicode.engines.control.plan_files import read_plan

        options["tasks"] = read_plan(path).tasks


@_starter("ask", "ask")
@_agents("Those that it may choose from. The first routes.")
@click.option("--route-only", is_flag=True, help="Say who would take it, and stop.")
def ask(_: dict[str, Any]) -> None:
    """Route a question or a task to the best specialist."""


async def _start(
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

    task, files = running.given_text(words, file), common.config_files()
    choices |= {"checks": list(checks), "allow": list(allow), "budget": Budget(budget, token_budget)}
    order = Order(task=task, config_files=files, attended=common.can_ask(), **choices)
    checkout = common.repository()
    draft = await planning.draft(journal, checkout, order)
    if dry_run:
        return _show_draft(draft, await planning.first_prompt(checkout, draft.plan), as_json)
    if draft.consent:
        if not yes:
            common.ask_consent(draft.consent)
        await planning.grant(journal, checkout, draft.consent)
    run_id = await steering.start(journal, checkout, draft.plan, standby)
    echo(f"Run {run_id}", err=True, bold=True)
    _show_plan(draft, err=True)
    return await running.follow(journal, run_id, 0, detach=detach, verbose=verbose, as_json=as_json)


def _show_plan(draft: Draft, *, err: bool) -> None:
    plan = draft.plan
    echo(f"  Steps:  {plan.outline}", err=err)
    for check in plan.checks:
        echo(f"  Check:  {check}", err=err)
    for note in plan.notes:
        echo(f"  Note:   {note}", err=err)


def _show_draft(draft: Draft, prompt: str, as_json: bool) -> int:
    plan = draft.plan
    if as_json:
        steps = [{"name": stage.role or stage.task, "agent": stage.agent} for stage in plan.stages]
        checks = [{"name": check.name, "run": check.run, "cwd": check.cwd} for check in plan.checks]
        about = {"workflow": plan.workflow, "steps": steps, "checks": checks, "notes": plan.notes}
        common.echo_json(about | {"trusted": not draft.consent, "prompt": prompt})
        return 0
    echo(f"Workflow {plan.workflow}", bold=True)
    _show_plan(draft, err=False)
    echo(f"\n{prompt}")
    return 0
