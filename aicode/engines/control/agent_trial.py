"""Tries an agent or its server, with settings that need not be saved yet."""

import os
import time
from typing import Any

from aicode.config.layers import problem_of
from aicode.config.schema import AgentConfig
from aicode.engines.agents.health import examine
from aicode.engines.agents.http import addresses
from aicode.engines.agents.http.services import SERVICES
from aicode.engines.agents.interface import Agent, Failure, Server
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


def usual_endpoint(entry: Any) -> str:
    """Of an agent's entry in the config, if it is a model's."""
    kind = str(entry.get("type")).lower() if isinstance(entry, dict) else ""
    return (
        addresses.ollama_endpoint(os.environ)
        if kind == "ollama"
        else SERVICES[kind].endpoint
        if kind in SERVICES
        else ""
    )


def own_server(entry: Any) -> Agent | None:
    """One that may be asked for its models unbidden, and with no key: on this machine, or the user's own Ollama."""
    if not (usual := usual_endpoint(entry)) or SERVICES[kind := str(entry["type"]).lower()].key_variable:
        return None
    endpoint = str(entry.get("endpoint") or usual).rstrip("/")
    if problem_of(AgentConfig, {"endpoint": endpoint}, "endpoint"):
        return None
    is_own = endpoint == usual or addresses.is_loopback(endpoint)
    return Agent(kind, kind, [], server=Server(endpoint=endpoint)) if is_own else None


async def model_names(server: Agent) -> list[str]:
    from aicode.engines.agents.http import library

    try:
        return [model.name for model in await library.models_of(server, os.environ)]
    except AicodeError:  # it need not be running yet
        return []
