"""What a first task would get, and what the user would be trusting. Nothing of the repository's is started."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from aicode.engines.agents.health import Health, examine
from aicode.engines.agents.interface import Agent
from aicode.engines.checks.model import Check
from aicode.engines.control.planning import Consent, whole_consent
from aicode.engines.control.project import Project, Supplied
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError
from aicode.git import environment


class Survey(NamedTuple):
    agents: list[Agent]
    own: list[Agent]
    """Those that there are without the repository's settings."""
    unusable: dict[str, str]
    """Those that are configured and cannot be used, with why."""
    checks: list[Check]
    consent: Consent


def survey(checkout: Checkout, extra: Sequence[Path]) -> Survey:
    consent = whole_consent(checkout, extra)
    project = Project(checkout, extra, supplied=Supplied(checkout, extra))
    try:
        own = _usable(Project(checkout, extra, supplied=None))
    except UsageError:  # the user's files need the repository's
        own = []
    candidates = project.roster.candidates.items()
    unusable = {name: each.problem for name, each in candidates if each.problem and name in project.config.agents}
    return Survey(_usable(project), own, unusable, project.checks(), consent)


async def health_of(agent: Agent, found: Survey) -> Health | None:
    """None for an agent that the repository defines, as even asking for its version would run its command."""
    return await examine(agent, environment()) if agent in found.own else None


def _usable(project: Project) -> list[Agent]:
    return [candidate.agent for candidate in project.roster.candidates.values() if not candidate.problem]
