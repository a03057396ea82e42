"""What the welcome says of the agents, the checks and the repository's own settings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from aicode.engines.agents.catalog import CLIS
from aicode.engines.reports.lines import Tone
from aicode.text import visible
from aicode.widgets.ink import Paragraph, heading, mark

if TYPE_CHECKING:
    from aicode.engines.agents.health import Health
    from aicode.engines.agents.interface import Agent
    from aicode.engines.control.survey import Survey

_PITCH = "Agents work in a private copy, and your checks judge the result. Nothing of yours changes until you apply it."
_LOCAL = "Or start Ollama with a model, or add another server in the settings."
_NO_CHECKS = "None was found, so no result can be verified. Add one in the settings."


def opening() -> list[Paragraph]:
    return [Paragraph(_PITCH, "$muted")]


def describe(found: Survey, healths: Mapping[str, Health | None]) -> list[Paragraph]:
    """An agent that is not in `healths` is still being asked."""
    sections = {
        "Agents that will see your code" if found.agents else "No coding agent was found": _agents(found, healths),
        "Checks, which run with your rights" if found.checks else "Checks": _checks(found),
    }
    shown = {*map(str, found.agents), *map(str, found.checks)}
    for title, lines in found.consent.sections.items() if found.agents else ():
        sections[title] = [_line("doubt", line) for line in lines if line not in shown]
    text = [each for title, lines in sections.items() if lines for each in (Paragraph(), heading(title), *lines)]
    return [*opening(), *text]


def _agents(found: Survey, healths: Mapping[str, Health | None]) -> list[Paragraph]:
    width = max((len(agent.name) for agent in found.agents), default=0)
    lines = [line for agent in found.agents for line in _agent(agent, agent.name.ljust(width), found, healths)]
    lines += [_line("info", f"{name} {problem}") for name, problem in found.unusable.items()]
    return lines if found.agents else [*lines, *_ways_to_get_one()]


def _agent(agent: Agent, name: str, found: Survey, healths: Mapping[str, Health | None]) -> Iterator[Paragraph]:
    if agent not in found.own:
        yield _line("doubt", f"{name}  set by this project, and not tried: {agent.whereabouts}")
    elif not (health := healths.get(agent.name)):
        yield _line("busy", f"{name}  asking…")
    elif health.problem:
        yield _line("bad", f"{name}  {health.problem} {health.fix}")
    elif agent.server:
        yield _line("good", f"{name}  {agent.whereabouts}")
    else:
        login = "logged in" if health.logged_in else "found; only a task can tell if it is logged in"
        yield _line(
            "good" if health.logged_in else "info", f"{name}  {login}{f' ({health.version})' * bool(health.version)}"
        )


def _ways_to_get_one() -> list[Paragraph]:
    width = max(len(cli.title) for cli in CLIS.values())
    ways = [Paragraph(cli.install, "", (f"  {cli.title.ljust(width)}  ", "$muted")) for cli in CLIS.values()]
    return [Paragraph("Install one of these, and log in to it:"), *ways, Paragraph(_LOCAL)]


def _checks(found: Survey) -> list[Paragraph]:
    return [_line("info", str(check)) for check in found.checks] or [_line("doubt", _NO_CHECKS)]


def _line(tone: Tone, text: str) -> Paragraph:
    return Paragraph(visible(text), "", mark(tone))
