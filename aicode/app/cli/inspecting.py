"""Commands that only read runs."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

import click

from aicode.app.cli import common, completion
from aicode.app.cli.common import command, echo, echo_json, locate, run_argument
from aicode.text import duration, one_line, visible

if TYPE_CHECKING:
    from aicode.engines.runs.journal import Journal

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_step = click.option(
    "--step", metavar="STEP", shell_complete=completion.steps, help="Only this step: its number in `show`, or its name."
)


@command("runs")
@click.option("--all", "everywhere", is_flag=True, help="Of every project.")
@click.option("-n", "--limit", type=click.IntRange(1), metavar="N", help="At most this many.")
async def runs(journal: Journal, everywhere: bool, limit: int | None, as_json: bool) -> None:
    """List this project's runs, newest first."""
    from aicode.engines.control.watching import look_at_own
    from aicode.engines.reports import export

    checkout = None if everywhere else common.repository(offer_init=False)
    sightings = await look_at_own(journal, checkout, min(limit or -1, sys.maxsize))
    if as_json:
        return echo_json(
            [await export.as_json(journal, each.state, each.pid, with_evidence=False) for each in sightings]
        )
    if not sightings:
        return echo('No runs here yet. Start one: aicode run "your task". For other projects: aicode runs --all')
    rows = [["RUN", "STATUS", "AGE", "FILES", "TASK"]]
    for state in (sighting.state for sighting in sightings):
        status = ", ".join(filter(None, [state.status, state.taken]))
        task = one_line(f"{state.name}: {state.title}" if everywhere else state.title, 60)
        rows.append([state.id, status, duration(time.time() - state.created), str(len(state.changed_files)), task])
    return common.echo_table(rows)


@command("show")
@run_argument
@click.option("--transcript", is_flag=True, help="Print every prompt, command and piece of output instead.")
@click.option("--tests", is_flag=True, help="List the result of every test too.")
@_step
async def show(journal: Journal, name: str, transcript: bool, tests: bool, step: str | None, as_json: bool) -> None:
    """Show a run's steps and evidence."""
    from aicode.app.cli.following import print_result, print_transcript
    from aicode.engines.control.watching import find_step
    from aicode.engines.reports.lines import lines_per_test

    _, run_id = await locate(journal, name)
    if transcript or step:
        only = (await find_step(journal, run_id, step)).id if step else None
        return await print_transcript(journal, run_id, only, as_json=as_json)
    await print_result(journal, run_id, as_json=as_json, with_steps=True)
    evidence = await journal.evidence(run_id) if tests and not as_json else None
    for check in evidence.checks if evidence else []:
        echo("\n  ".join([f"\n{check.name}", *(line.text for line in lines_per_test(check))]))
    return None


@command("diff")
@run_argument
@_step
@click.option(
    "--lane",
    metavar="LANE",
    shell_complete=completion.lanes,
    help="Only this candidate of a race, or this task of a swarm.",
)
async def diff(journal: Journal, name: str, step: str | None, lane: str | None, as_json: bool) -> None:
    """Print a run's change as a patch."""
    from aicode.engines.control.holding import salvage
    from aicode.engines.control.watching import change_of, change_of_lane, find_step

    _, run_id = await locate(journal, name)
    state = await salvage(journal, run_id)
    old, new = change_of(state, await find_step(journal, run_id, step) if step else None)
    if lane:
        old, new = change_of_lane(state, lane)
    for_people = sys.stdout.isatty() and not as_json
    patch = state.store.patch(old, new, binary=not for_people) if old != new else b""
    if as_json:
        echo_json({"id": run_id, "files": state.store.changed_paths(old, new), "patch": patch.decode(errors="replace")})
    elif not for_people:
        click.echo(patch, nl=False)
    elif not patch:
        echo("No change.", err=True)
    else:
        lines = (visible(line.removesuffix("\r")) for line in patch.decode(errors="replace").split("\n")[:-1])
        click.echo(
            "\n".join(click.style(line, fg=_DIFF_COLOURS.get(line[:1]), bold=line[:5] == "diff ") for line in lines)
        )


@command("handoff")
@run_argument
@click.option(
    "-o", "--output", type=click.Path(file_okay=False), metavar="DIR", help="Write RUN.md and RUN.json there."
)
async def handoff(journal: Journal, name: str, output: str | None, as_json: bool) -> None:
    """Sum a run up for a person or another model."""
    import json
    from pathlib import Path

    from aicode.engines.control.watching import look
    from aicode.engines.reports import export

    _, run_id = await locate(journal, name)
    sighting = await look(journal, run_id)
    run = await export.as_json(journal, sighting.state, sighting.pid, with_evidence=True)
    summary = export.as_markdown(
        sighting.state, run["task"], await journal.steps(run_id), await journal.evidence(run_id)
    )
    folder = Path(output) if output else sighting.state.folder
    files = {"markdown": folder / f"{run_id}.md", "json": folder / f"{run_id}.json"}
    if output or folder.is_dir():
        folder.mkdir(parents=True, exist_ok=True)
        files["markdown"].write_text(summary, "utf-8")
        files["json"].write_text(json.dumps(run, indent=2), "utf-8")
        echo(f"Wrote {files['markdown']} and {files['json']}", err=True)
    common.report(as_json, run | {"summary": summary}, summary.rstrip())
