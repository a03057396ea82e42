"""The one way to put a request to an agent."""

from aicode.engines.agents.aider.output import Aider
from aicode.engines.agents.backend import Backend
from aicode.engines.agents.claude.output import Claude
from aicode.engines.agents.codex.output import Codex
from aicode.engines.agents.command import Program
from aicode.engines.agents.copilot.output import Copilot
from aicode.engines.agents.driver import drive
from aicode.engines.agents.gemini.output import Gemini
from aicode.engines.agents.interface import Agent, Emit, Failure, Reply, Request
from aicode.engines.agents.opencode.output import OpenCode

_BACKENDS: dict[str, type[Backend]] = {
    "claude": Claude,
    "codex": Codex,
    "gemini": Gemini,
    "copilot": Copilot,
    "opencode": OpenCode,
    "aider": Aider,
    "command": Program,
}


async def ask(agent: Agent, request: Request, emit: Emit) -> Reply | Failure:
    """However this ends, by a cancel too, no process that the agent started is left."""
    if agent.server:
        from aicode.engines.agents.http import driver

        return await driver.drive(agent, request, emit)
    if agent.backend == "acp":
        from aicode.engines.agents.acp.session import converse

        return await converse(agent, request, emit)
    return await drive(_BACKENDS[agent.backend](agent, request), emit)
