"""Commands about agents, workflows, settings and trust."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from aicode.app.cli import common
from aicode.app.cli.common import command, echo, echo_json, echo_table
from aicode.errors import UsageError
from aicode.text import counted, one_line

if TYPE_CHECKING:
    from aicode.engines.control.project import Project
    from aicode.engines.runs.journal import Journal


@command("agents")
async def agents(journal: Journal, as_json: bool) -> None:
    """List the agents, and whether each can be used."""
    from aicode.engines.agents.catalog import CLIS
    from aicode.engines.runs.rests import rest_of

    listing, rows = [], [["AGENT", "TYPE", "STATE", ""]]
    for name, each in (await _project(journal)).roster.candidates.items():
        agent, problem = each.agent, each.problem
        rest = None if problem else await rest_of(journal, agent)
        listing.append(
            {"name": name, "type": agent.backend, "available": not problem, "problem": problem or None}
            | {"command": agent.command, "model": agent.model, "offline": agent.local, "tested": each.tested}
            | {"resting": {"until": rest.until, "reason": rest.failure.message} if rest else None}
        )
        state = problem.removeprefix("is ") or ("resting" if rest else "found")
        detail = "" if problem else str(rest or agent.whereabouts)
        if problem == "is not installed" and agent.backend in CLIS:
            detail = CLIS[agent.backend].install
        rows.append([name, agent.backend + ("" if each.tested else ", untested"), state, one_line(detail, 100)])
    return echo_json(listing) if as_json else echo_table(rows)


@command("workflows")
async def workflows(journal: Journal, as_json: bool) -> None:
    """List the workflows, with the agents that would run them."""
    project, listing = await _project(journal), []
    for name, workflow in project.workflows.items():
        steps, problem = [(step.kind, "") for step in workflow.steps], None
        try:
            steps = [(stage.task, stage.agent) for stage in project.cast(name).stages]
        except UsageError as error:
            problem = str(error).partition(". ")[0]
        listing.append((name, workflow.description, steps, problem))
    if as_json:
        return echo_json(
            [
                {"name": name, "description": text, "problem": problem}
                | {"steps": [{"name": task, "agent": agent or None} for task, agent in steps]}
                for name, text, steps, problem in listing
            ]
        )
    for name, text, steps, problem in listing:
        echo(f"{name}{text and f': {text}'}", bold=True)
        echo("  " + " → ".join(f"{task}{agent and f' ({agent})'}" for task, agent in steps))
        if problem:
            echo(f"  Cannot run: {problem}.", dim=True)
    return None


@command("validate")
async def validate(journal: Journal, as_json: bool) -> None:
    """Check the configuration, the prompt templates and your themes."""
    from aicode.engines.control import connectors
    from aicode.engines.control.project import Project, Supplied

    checkout, extra = common.repository_if_any(), common.config_files()
    project = Project(checkout, extra, supplied=Supplied(checkout, extra) if checkout else None)
    files, warnings = [str(document.path) for document in project.layers.documents], project.layers.without_effect()
    warnings += connectors.check(project)
    if problems := _theme_problems():
        raise UsageError("\n".join(problems))
    summary = f"Valid: {', '.join(files) or 'the built-in defaults'}, with {counted(len(project.prompts), 'prompt')}."
    checks = list(map(str, project.checks()))
    text = "\n".join([*warnings, summary, *(f"Check: {check}" for check in checks)])
    common.report(as_json, {"valid": True, "files": files, "warnings": warnings, "checks": checks}, text)


@command("trust")
@click.option("--revoke", is_flag=True, help="Forget every approval for this project.")
async def trust(journal: Journal, revoke: bool, as_json: bool) -> None:
    """Approve this project's settings, checks and agents."""
    from aicode.engines.control import planning

    checkout = common.repository(offer_init=False)
    if revoke:
        await journal.forget(checkout.project, "trust")
        return common.report(as_json, {"trusted": False}, "This project is no longer trusted.")
    consent = planning.whole_consent(checkout, common.config_files())
    common.show_consent(consent, err=as_json)
    await planning.grant(journal, checkout, consent)
    return common.report(as_json, {"trusted": True}, "Trusted, until its settings change or `aicode trust --revoke`.")


def _theme_problems() -> list[str]:
    from aicode.config.paths import user_config_folder

    if not (user_config_folder() / "themes").is_dir():
        return []  # without loading Textual
    from aicode.themes.palettes import THEMES

    return THEMES.problems


async def _project(journal: Journal) -> Project:
    from aicode.engines.control.planning import load_project

    project, held_back = await load_project(journal, common.repository_if_any(), common.config_files())
    if held_back:
        echo("This project's own settings are left out until you approve them with `aicode trust`.", err=True)
    return project
