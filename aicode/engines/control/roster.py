"""The agents that are configured or on PATH, and who takes which stage of a workflow."""

import os
import shlex
import shutil
from pathlib import Path

from msgspec import Struct

from aicode.config.layers import Layers
from aicode.config.schema import AgentConfig, WorkflowConfig
from aicode.config.workflows import LOCAL
from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.interface import Agent
from aicode.engines.runs.plan import Stage
from aicode.errors import UsageError, suggest

_ALIASES = {"gemini-cli": "gemini", "github-copilot-cli": "copilot", "gh-copilot": "copilot"}
_NOT_SUPPORTED = ("copilot", "opencode", "aider")


class Candidate(Struct, frozen=True):
    agent: Agent
    local: bool
    description: str
    problem: str = ""
    """Why it cannot be used."""

    @property
    def vendor(self) -> str:
        return CLIS[self.agent.backend].vendor if self.agent.backend in CLIS else self.agent.name


class Roster:
    def __init__(self, layers: Layers, root: Path) -> None:
        self._config = config = layers.config
        entries = config.agents | {name: AgentConfig() for name in CLIS if name not in config.agents}
        self.candidates = {name: _candidate(layers, name, entry, root) for name, entry in entries.items()}
        known = {*self.candidates, *_NOT_SUPPORTED}
        for key, name in layers.agent_references():
            if name not in known:
                raise layers.error(key, f"unknown agent '{name}'. {suggest(name, self.candidates)}")

    def cast(self, workflow: WorkflowConfig, *, built_in: bool, only: str | None, offline: bool) -> "Casting":
        if only and only not in self.candidates:
            raise UsageError(f"Unknown agent '{only}'. {suggest(only, self.candidates)}")
        casting, offline = Casting(), offline or workflow.offline
        stand_ins: dict[str, str] = {}
        for step in workflow.steps:
            stage = Stage(step.kind)
            wanted = only or step.agent
            if step.kind == "approve" or not wanted:
                casting.stages.append(stage)
                continue
            if only or not built_in:
                chosen = self._named(wanted, None if only else step.fallback, offline, strict=bool(only))
            elif step.kind == "review":
                chosen = self._preferred(wanted, offline, apart_from=casting.writers)
            else:
                chosen = stand_ins.setdefault(wanted, self._preferred(wanted, offline, apart_from=[]))
            casting.stages.append(Stage(step.kind, chosen))
            if wanted not in (chosen, LOCAL):
                why = self._problem(wanted, offline) or "is of the writer's vendor"
                casting.notes.append(f"{chosen} stands in for {wanted}, which {why}.")
        return casting

    def _problem(self, name: str, offline: bool) -> str:
        if not (candidate := self.candidates.get(name)):
            return "is not supported"
        return candidate.problem or ("is not marked `offline`" if offline and not candidate.local else "")

    def _named(self, name: str, fallback: str | None, offline: bool, *, strict: bool) -> str:
        """The user chose this agent, so only a fallback of their choosing may stand in."""
        fallbacks = self._config.settings.fallback
        spare = (fallback or fallbacks.map.get(name)) if fallbacks.enabled and not strict else None
        for choice in filter(None, (name, spare)):
            if not self._problem(choice, offline):
                return choice
        fix = f"Install it with `{CLIS[name].install}`" if name in CLIS else "See `aicode agents`"
        if spare:
            fix = f"Its fallback {spare} {self._problem(spare, offline)}. {fix}"
        raise UsageError(
            f"{name} {self._problem(name, offline)}. {fix}{'' if strict else ', or give the step a `fallback`'}."
        )

    def _preferred(self, wanted: str, offline: bool, apart_from: list[str]) -> str:
        offline = offline or wanted == LOCAL
        ready = [name for name in self.candidates if not self._problem(name, offline)]
        if not ready and offline:
            raise UsageError("This needs a local agent. Add a `command` agent with `offline: true` to your config.")
        if not ready:
            ways = "".join(f"\n  {cli.title}: {cli.install}" for cli in CLIS.values())
            raise UsageError(f"No coding agent was found on PATH. Install one, log in to it, and try again:{ways}")
        taken = {self.candidates[name].vendor for name in apart_from}
        return min(ready, key=lambda name: (self.candidates[name].vendor in taken, name != wanted))


class Casting(Struct):
    stages: list[Stage] = []
    notes: list[str] = []

    @property
    def writers(self) -> list[str]:
        return [stage.agent for stage in self.stages if stage.edits]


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
    agent = Agent(name, backend, [os.path.abspath(found) if found else program, *arguments], entry.model, entry.timeout)  # noqa: PTH100
    return Candidate(agent, entry.offline or entry.type not in ("cli", "command"), entry.description, problem)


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
