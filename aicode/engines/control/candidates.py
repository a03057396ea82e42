"""The agents that there are: configured, or found on this machine."""

import os
import shlex
import shutil
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from aicode.config.layers import Layers
from aicode.config.schema import AgentConfig
from aicode.engines.agents.catalog import CLIS, PRESETS
from aicode.engines.agents.http.services import SERVICES
from aicode.engines.agents.interface import Agent
from aicode.engines.control import servers
from aicode.errors import suggest

_ALIASES = {"gemini-cli": "gemini", "github-copilot-cli": "copilot", "gh-copilot": "copilot"}


class Candidate(Struct, frozen=True):
    agent: Agent
    description: str
    problem: str = ""
    """Why it cannot be used."""
    last_resort: bool = False
    """A model that merely happens to be in Ollama, or a program that merely has a preset's name."""
    tested: bool = True
    """False for a preset whose real program aicode's tests do not run."""

    @property
    def vendor(self) -> str:
        if self.agent.backend in ("anthropic", "openai", "gemini-api"):
            return SERVICES[self.agent.backend].title
        return CLIS[self.agent.backend].vendor if self.agent.backend in CLIS else self.agent.name


def candidates(layers: Layers, root: Path, *, offline: bool = False) -> dict[str, Candidate]:
    """By name, with those that the user configured first."""
    configured = layers.config.agents
    named = {name for _, name in layers.agent_references()}
    presets = [name for name, preset in PRESETS.items() if name in named or shutil.which(preset.command.split()[0])]
    entries = configured | {name: AgentConfig() for name in (*CLIS, *presets) if name not in configured}
    known = {name: _candidate(layers, name, entry, root) for name, entry in entries.items()}
    for agent in servers.found(layers, offline=offline):
        known.setdefault(agent.name, Candidate(agent, "", last_resort=True))
    for _, name in layers.agent_references():
        if name.startswith(servers.FOUND):  # a stopped Ollama must not make the whole config invalid
            agent = servers.ollama(model=name.removeprefix(servers.FOUND))
            known.setdefault(name, Candidate(agent, "", "is not in a running Ollama"))
    return known


def _candidate(layers: Layers, name: str, entry: AgentConfig, root: Path) -> Candidate:
    if entry.type in SERVICES:
        agent = replace(servers.configured(layers, name, entry), connectors=entry.connectors)
        return Candidate(agent, entry.description, "" if entry.enabled else "is switched off")
    try:
        words = shlex.split(entry.command or "")
    except ValueError as error:
        raise layers.error(("agents", name, "command"), f"{str(error).lower()}.") from None
    backend = _backend(layers, name, entry, words)
    preset = PRESETS.get(name.lower()) if backend == "acp" else None
    if not (words or preset or backend in CLIS):
        kind = "an `acp`" if backend == "acp" else "a `command`"
        raise layers.error(("agents", name, "command"), f"is required for {kind} agent. Add it.")
    usual = preset.command.split() if preset else [backend]
    program, *arguments = words or usual
    # A relative path is the user's own copy, which no agent can edit.
    found = shutil.which(root / os.path.expanduser(program) if "/" in program else program)  # noqa: PTH111
    problem = ""
    if not entry.enabled:
        problem = "is switched off"
    elif not found:
        problem = "is not installed" if program == usual[0] else f"cannot be started: {program} is not an executable"
    command = [os.path.abspath(found) if found else program, *arguments]  # noqa: PTH100
    agent = Agent(name, backend, command, entry.model, entry.timeout, entry.offline, entry.max_concurrent)
    agent = replace(agent, connectors=entry.connectors)
    guessed = bool(preset) and name not in layers.config.agents
    return Candidate(agent, entry.description, problem, last_resort=guessed, tested=not preset or preset.tested)


def _backend(layers: Layers, name: str, entry: AgentConfig, words: list[str]) -> str:
    if entry.type != "cli":
        return entry.type
    stated = entry.provider or entry.adapter
    for hint in [stated] if stated else [name, *(Path(word).name for word in words[:1])]:
        if (cli := _ALIASES.get(hint.lower(), hint.lower())) in CLIS:
            return cli
    if not stated and name.lower() in PRESETS:
        return "acp"
    key = ("provider",) if entry.provider else ("adapter",) if entry.adapter else ()
    problem = f"'{stated or name}' is not a known CLI. {suggest(stated or name, CLIS)}"
    raise layers.error(("agents", name, *key), f"{problem} For any other program, set `type: command`.")
