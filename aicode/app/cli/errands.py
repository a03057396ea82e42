"""Commands that look the machine over, or put one question to an agent."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from aicode.app.cli import common, completion
from aicode.app.cli.common import command, config_option, echo, json_option
from aicode.errors import UsageError
from aicode.text import one_line

if TYPE_CHECKING:
    from aicode.engines.reports.lines import Tone
    from aicode.engines.runs.journal import Journal

_TONES: dict[str, Tone] = {"ok": "good", "note": "info", "warning": "doubt", "problem": "bad"}


@click.command("doctor")
@click.option("--live", is_flag=True, help="Also send one tiny prompt to each agent.")
@click.option(
    "--routes",
    metavar="AGENT",
    shell_complete=completion.agents,
    help="With --live: have this agent route the golden set, one prompt a case.",
)
@click.option("--markdown", is_flag=True, help="Print a Markdown table, as for a bug report.")
@json_option
@config_option
def doctor(live: bool, routes: str | None, markdown: bool, as_json: bool) -> int:
    """Check git, the config, storage, agents and checks."""
    import asyncio

    import msgspec

    from aicode.engines.control.doctor import diagnose, try_routes
    from aicode.engines.reports.lines import Line

    if routes and not live:
        raise UsageError("--routes calls a model many times. Add --live to allow that.")
    findings = asyncio.run(diagnose(Path.cwd(), common.config_files(), live=live))
    findings += asyncio.run(try_routes(Path.cwd(), common.config_files(), routes)) if routes else []
    healthy = all(finding.status != "problem" for finding in findings)
    if as_json:
        common.echo_json({"ok": healthy, "findings": msgspec.to_builtins(findings)})
    elif markdown:
        rows = [["What", "Status", "Detail", "Fix"], *map(msgspec.structs.astuple, findings)]
        lines = [
            "| " + " | ".join(re.sub(r"[\\|<\[*_`]", r"\\\g<0>", one_line(cell, 400)) for cell in row) + " |"
            for row in rows
        ]
        echo("\n".join([lines[0], "|---|---|---|---|", *lines[1:]]))
    else:
        width = max(len(finding.name) for finding in findings) + 2
        for finding in findings:
            fix = finding.fix and f"\n{'':{width}}→ {finding.fix}"
            common.echo_line(Line(_TONES[finding.status], f"{finding.name:{width}}{finding.detail}{fix}"))
    return 0 if healthy else 1


@command("commit-message")
@click.argument("hint", nargs=-1)
@click.option(
    "--agent",
    "only",
    metavar="NAME",
    shell_complete=completion.agents,
    help="Instead of a local model, or the first agent that is ready.",
)
@click.option("-y", "--yes", is_flag=True, help="Approve the agent without being asked.")
async def commit_message(journal: Journal, hint: tuple[str, ...], only: str | None, yes: bool, as_json: bool) -> None:
    """Write a commit message for the staged change."""
    from aicode.engines.control import errands, planning

    checkout = common.repository(offer_init=False)
    patch = errands.staged_change(checkout)
    project, _ = await planning.load_project(journal, checkout, common.config_files())
    agent, consent = await errands.choose_writer(journal, checkout, project, only)
    if consent:
        if not yes:
            common.ask_consent(consent)
        await planning.grant(journal, checkout, consent)
    message = await errands.commit_message(journal, checkout, project, agent, patch, " ".join(hint))
    common.report(as_json, {"agent": agent.name, "message": message}, message)
