"""The agents that there are: configured, or found on this machine."""

import os
import shlex
import shutil
from pathlib import Path

from msgspec import Struct

from aicode.config.layers import Layers
from aicode.config.schema import AgentConfig
from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.interface import Agent
from aicode.errors import suggest

_ALIASES = {"gemini-cli": "gemini", "github-copilot-cli": "copilot", "gh-copilot": "copilot"}
_NOT_SUPPORTED = ("copilot", "opencode", "aider")


class Candidate(Struct, frozen=True):
    agent: Agent
    description: str
    problem: str = ""
    """Why it cannot be used."""

    @property
    def vendor(self) -> str:
        return CLIS[self.agent.backend].vendor if self.agent.backend in CLIS else self.agent.name


def candidates(layers: Layers, root: Path) -> dict[str, Candidate]:
    """By name, with those that the user configured first."""
    configured = layers.config.agents
    entries = configured | {name: AgentConfig() for name in (*CLIS, *_NOT_SUPPORTED) if name not in configured}
    return {name: _candidate(layers, name, entry, root) for name, entry in entries.items()}


def _candidate(layers: Layers, name: str, entry: AgentConfig, root: Path) -> Candidate:
    try:
        words = shlex.split(entry.command or "")
    except ValueError as error:
        raise layers.error(("agents", name, "command"), f"{str(error).lower()}.") from None
    backend = _backend(layers, name, entry, words)
    if backend == "command" and not words:
        raise layers.error(("agents", name, "command"), "is required for a `command` agent. Add it.")
    program, *arguments = words or [backend]
    # A relative path is the user's own copy, which no agent can edit.
    found = shutil.which(root / os.path.expanduser(program) if "/" in program else program)  # noqa: PTH111
    problem = ""
    if not entry.enabled:
        problem = "is switched off"
    elif backend not in (*CLIS, "command"):
        problem = "is not supported"
    elif not found:
        problem = "is not installed" if program == backend else f"cannot be started: {program} is not an executable"
    command = [os.path.abspath(found) if found else program, *arguments]  # noqa: PTH100
    agent = Agent(name, backend, command, entry.model, entry.timeout, entry.offline, entry.max_concurrent)
    return Candidate(agent, entry.description, problem)


def _backend(layers: Layers, name: str, entry: AgentConfig, words: list[str]) -> str:
    if entry.type != "cli":
        return entry.type
    stated = entry.provider or entry.adapter
    for hint in [stated] if stated else [name, *(Path(word).name for word in words[:1])]:
        if (cli := _ALIASES.get(hint.lower(), hint.lower())) in (*CLIS, *_NOT_SUPPORTED):
            return cli
    key = ("provider",) if entry.provider else ("adapter",) if entry.adapter else ()
    problem = f"'{stated or name}' is not a known CLI. {suggest(stated or name, CLIS)}"
    raise layers.error(("agents", name, *key), f"{problem} For any other program, set `type: command`.")
