"""The one way to put a request to an agent."""

from aicode.engines.agents.backend import Backend
from aicode.engines.agents.claude import Claude
from aicode.engines.agents.codex import Codex
from aicode.engines.agents.command import Program
from aicode.engines.agents.driver import drive
from aicode.engines.agents.gemini import Gemini
from aicode.engines.agents.interface import Agent, Emit, Failure, Reply, Request

_BACKENDS: dict[str, type[Backend]] = {"claude": Claude, "codex": Codex, "gemini": Gemini, "command": Program}


async def ask(agent: Agent, request: Request, emit: Emit) -> Reply | Failure:
    """However this ends, by a cancel too, no process that the agent started is left."""
    return await drive(_BACKENDS[agent.backend](agent, request), emit)
