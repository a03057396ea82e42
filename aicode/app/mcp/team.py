"""The tools that tell of the team."""

from msgspec import Struct

from aicode.app.mcp.session import Session
from aicode.app.mcp.setup import Health, Validity, health, validate_config
from aicode.context.tools.tool import Tool
from aicode.errors import UsageError


class Member(Struct, omit_defaults=True):
    role: str
    title: str
    agent: str
    edits: bool
    responsibilities: str = ""


class TeamSetup(Struct, omit_defaults=True):
    lead_role: str
    max_turns: int
    roles: list[Member]
    notices: list[str] = []


async def team_config(session: Session) -> TeamSetup:
    """Get the team's roles, with the agent that would play each."""
    from aicode.engines.control.lineups import line_up
    from aicode.engines.control.order import Order
    from aicode.engines.runs.options import Team

    project, notices = await session.project()
    lineup = line_up(project, Order(task=None, strategy="team"))
    team = lineup.strategy
    assert isinstance(team, Team)
    roles = [Member(name, it.title, it.agent, it.edits, it.responsibilities) for name, it in team.roles.items()]
    return TeamSetup(team.lead, team.max_turns, roles, list(dict.fromkeys(notices + lineup.casting.notes)))


async def agentic_team_validate(session: Session) -> Validity:
    """Check that the config is valid, and that each role of the team has an agent that can be used."""
    validity = await validate_config(session)
    try:
        validity.warnings += (await team_config(session)).notices if validity.valid else []
    except UsageError as error:
        validity.valid, validity.problems = False, [str(error)]
    return validity


async def agentic_team_health(session: Session) -> Health:
    """Check all that orchestrator_health does, and whether a team could start now. No model is called."""
    return await health(session, strategy="team")


TOOLS = [Tool(team_config), Tool(agentic_team_validate), Tool(agentic_team_health)]
