"""Whether an agent is fit to work, as far as can be told without calling its model."""

from collections.abc import Mapping

from msgspec import Struct

from aicode.engines.agents.interface import Agent


class Health(Struct, frozen=True):
    version: str | None = None
    logged_in: bool | None = None
    """None when only a call to the model could tell."""
    problem: str = ""
    """Why it cannot work. Empty when nothing is known to be wrong."""
    fix: str = ""


async def examine(agent: Agent, env: Mapping[str, str]) -> Health:
    """Makes no model call, gives up in time, and never raises."""
    return Health()
