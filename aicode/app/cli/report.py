"""`aicode report`."""

from __future__ import annotations

import functools
import gc
import shutil
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from aicode.app.cli import common
from aicode.app.cli.common import config_option, echo, echo_json, echo_line, echo_table, json_option
from aicode.errors import UsageError, suggest
from aicode.text import counted, one_line

if TYPE_CHECKING:
    from aicode.engines.reports.sheets import Sheet
    from aicode.engines.runs.audit import Kind
    from aicode.engines.runs.journal import Journal

_PARTS = ("run", "agents", "workflows", "health", "config", "audit")
_OF_A_RUN = ("run", "agents", "config", "audit")
_KINDS = click.Choice(["run", "command", "approval", "apply"], case_sensitive=False)
_MOST_DAYS_CHARTED, _USUAL_DEEDS, _DEEDS_WHEN_ASKED = 90, 15, 200


@click.command("report")
@click.argument("words", metavar="[RUN] [PART]...", nargs=-1)
@click.option("--all", "everywhere", is_flag=True, help="Of every project.")
@click.option("--days", type=click.IntRange(1, 36500), metavar="N", help="Only the last N days.")
@click.option("--kind", "kinds", multiple=True, type=_KINDS, help="Only this kind in the audit trail. Repeatable.")
@click.option("-n", "--limit", type=click.IntRange(1, 10**9), metavar="N", help="Entries of the audit trail.")
@click.option(
    "--html", "page", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Write a page with charts."
)
@json_option
@config_option
def cli(**options: Any) -> None:
    """Report on this project's runs, or on one.

    A PART is run, agents, workflows, health, config or audit. The default is all of them.
    """
    gc.disable()  # thousands of runs are read, and none is garbage
    try:
        common.with_journal(functools.partial(_report, **options))
    finally:
        gc.enable()


async def _report(
    journal: Journal,
    words: tuple[str, ...],
    everywhere: bool,
    days: int | None,
    kinds: tuple[Kind, ...],
    limit: int | None,
    page: Path | None,
    as_json: bool,
) -> None:
    import msgspec

    from aicode.engines.control.history import History
    from aicode.engines.reports import overview, sheets

    parts = [word.lower() for word in words if word.lower() in _PARTS]
    run = await _run_named(journal, [word for word in words if word.lower() not in _PARTS])
    if run and (everywhere or days):
        raise UsageError("--all and --days are for many runs. Leave them out, or name no run.")
    checkout = None if everywhere or run else common.repository(offer_init=False)
    history = await History.of(journal, checkout, time.time() - days * 86400 if days else 0, run)
    limit = limit or (_DEEDS_WHEN_ASKED if run or "audit" in parts else _USUAL_DEEDS)
    trail = await journal.trail(history.projects, run, kinds, history.since, limit + 1)
    charted = min(days or overview.USUAL_DAYS, _MOST_DAYS_CHARTED)
    report = await overview.overview(journal, history.runs, trail[:limit], charted)
    parts = list(dict.fromkeys(parts or (_OF_A_RUN if run else _PARTS)))
    drawn = [sheets.SHEETS[part](report) for part in parts]
    subject = checkout.root.name if checkout else f"run {run}" if run else "all projects"
    about = sheets.totals(report) + (f", in the last {counted(days, 'day')}" if days else "")
    if page:
        from aicode.engines.reports.page import as_html

        page.write_text(as_html(f"aicode: {subject}", f"{about}. Made on {time.strftime('%F %R')}.", drawn), "utf-8")
        echo(f"Wrote {page}", err=as_json)
    if as_json:
        left_out = {*_PARTS} - {*parts} | ({"days"} if "workflows" not in parts else set())
        echo_json({key: value for key, value in msgspec.to_builtins(report).items() if key not in left_out})
    elif not page:
        echo(f"{subject}: {about}." if report.runs else 'No runs here yet. Start one: aicode run "your task"')
        for sheet in drawn:
            _print(sheet, whole=len(parts) == 1 or not sys.stdout.isatty())
    if "audit" in parts and len(trail) > limit:
        echo(f"The audit trail goes back further. For more: -n {limit * 10}", err=True, dim=True)


async def _run_named(journal: Journal, names: list[str]) -> str:
    if len(names) > 1:
        raise UsageError(f"Name one run at most. A PART is one of: {', '.join(_PARTS)}.")
    try:
        return (await common.locate(journal, names[0]))[1] if names else ""
    except UsageError as error:
        hint = suggest(names[0], _PARTS)
        raise UsageError(f"{error} {hint}" if hint.endswith("?") else str(error)) from None


def _print(sheet: Sheet, *, whole: bool) -> None:
    """Unless `whole`, the last column is cut to fit the terminal."""
    if not (sheet.lines or sheet.table):
        return
    echo(f"\n{sheet.title}", bold=True, underline=True)
    for line in sheet.lines if sheet.lines_first else ():
        echo_line(line)
    if sheet.table:
        room = max(20, shutil.get_terminal_size().columns - sum(width + 2 for width in sheet.widths[:-1]))
        echo_table([[*row[:-1], row[-1] if whole else one_line(row[-1], room)] for row in sheet.table])
    for line in () if sheet.lines_first else sheet.lines:
        echo_line(line)
