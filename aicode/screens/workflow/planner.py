"""Plans in a thread. Loading the config and finding the checks take too long for the loop that draws."""

from __future__ import annotations

import asyncio
import re
from typing import TYPE_CHECKING, NamedTuple

from aicode.screens.desk import Desk
from aicode.screens.dialogs import Option
from aicode.screens.workflow.choices import Choices
from aicode.text import visible
from aicode.widgets.ink import Paragraph, Span, heading, mark, width_of

if TYPE_CHECKING:
    from aicode.engines.control.planning import Consent, Draft
    from aicode.engines.runs.plan import Plan

ANY_TASK = "?"


class Menu(NamedTuple):
    workflows: list[Option]
    agents: list[Option]


async def draft(desk: Desk, task: str | None, choices: Choices) -> Draft:
    async def plan() -> Draft:
        from aicode.engines.control import planning
        from aicode.engines.runs.journal import open_journal

        async with open_journal() as journal:
            return await planning.draft(journal, desk.checkout, choices.order(task, desk.config_files))

    return await asyncio.to_thread(lambda: asyncio.run(plan()))


async def menu(desk: Desk) -> Menu:
    """The repository's own workflows and agents are listed too: starting with one asks for trust."""

    def read() -> Menu:
        from aicode.engines.control.project import Project, Supplied

        project = Project(desk.checkout, desk.config_files, supplied=Supplied(desk.checkout, desk.config_files))
        workflows = [
            Option(name, name, workflow.description or ", ".join(step.kind for step in workflow.steps))
            for name, workflow in project.workflows.items()
        ]
        agents = [
            Option(name, name, each.problem or each.agent.model or "", available=not each.problem)
            for name, each in project.roster.candidates.items()
        ]
        return Menu(workflows, sorted(agents, key=lambda option: not option.available))

    return await asyncio.to_thread(read)


def plan_lines(plan: Plan, width: int) -> list[list[Span]]:
    """Who would do what, and the checks that would judge it."""
    outline = plan.outline + (" → a specialist" if plan.strategy.name == "ask" else "")
    parts = re.split(r"(?<= )\(([^()]*)\)", outline)  # every second one is an agent
    stages = [(part, "" if number % 2 else "$muted") for number, part in enumerate(parts)]
    checks = [span for check in plan.checks for span in ((", ", "$muted"), (check.run, ""))]
    judged = [("checks ", "$muted"), *checks[1:]]
    if not checks:
        judged = [mark("doubt"), ("no checks", "$doubt"), (": name one with /check COMMAND" * plan.edits, "$muted")]
    both = [*stages, ("  ·  ", "$muted"), *judged]
    return [both] if width_of(both) <= width else [stages, judged]


def consent_text(consent: Consent) -> list[Paragraph]:
    text: list[Paragraph] = []
    for title, lines in consent.sections.items():
        text += [Paragraph(), heading(title), *(Paragraph(visible(line), "", mark("info")) for line in lines)]
    return text[1:]
