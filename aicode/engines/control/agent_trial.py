"""Tries one agent, with settings that need not be saved yet."""

import time

from aicode.engines.agents.health import examine
from aicode.engines.agents.interface import Agent, Failure
from aicode.engines.control.errands import errand
from aicode.engines.runs.journal import Journal
from aicode.errors import AicodeError
from aicode.git import environment
from aicode.text import duration, one_line

PROMPT = "Reply with the one word: ok"


async def try_agent(journal: Journal, agent: Agent) -> str:
    """What it answered, and how soon. It sees none of the project."""
    health = await examine(agent, environment())
    if health.problem:
        raise AicodeError(journal.secrets.hide(f"{agent.name}: {health.problem.rstrip('.')}. {health.fix}"))
    started = time.monotonic()
    outcome = await errand(journal, agent, "doctor", PROMPT, idle_timeout=60)
    if isinstance(outcome, Failure):
        raise AicodeError(journal.secrets.hide(f"{agent.name} failed: {outcome.message}"))
    reply = one_line(journal.secrets.hide(outcome.text), 60)
    return f"{agent.name} answered in {duration(time.monotonic() - started)}: {reply}"
