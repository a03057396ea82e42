"""Who takes which stage of a workflow."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from aicode.config.layers import Layers
from aicode.config.workflows import LOCAL
from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.interface import Agent
from aicode.engines.control.candidates import candidates
from aicode.engines.runs.plan import Stage
from aicode.errors import UsageError, suggest


class Wish(NamedTuple):
    stage: Stage
    named: bool = False
    """The user chose its agent. If not, that is only a preference."""


class Roster:
    def __init__(self, layers: Layers, root: Path, *, offline: bool = False) -> None:
        self._config = layers.config
        self.candidates = candidates(layers, root, offline=offline)
        for key, name in layers.agent_references():
            if name not in self.candidates:
                raise layers.error(key, f"unknown agent '{name}'. {suggest(name, self.candidates)}")

    def agent(self, name: str) -> Agent:
        self._known(name)
        return self.candidates[self._named(name, None, offline=False, strict=True)].agent

    def ready(self, *, offline: bool) -> list[Agent]:
        """At least one, or else how to get one."""
        if ready := [
            candidate.agent for name, candidate in self.candidates.items() if not self._problem(name, offline)
        ]:
            return ready
        if offline:
            raise UsageError("This needs a local agent. Start Ollama, or mark an agent `offline: true` in the config.")
        ways = "".join(f"\n  {cli.title}: {cli.install}" for cli in CLIS.values())
        ways += "\nOr try `aicode demo`, which needs none."
        raise UsageError(f"No coding agent was found on PATH. Install one, log in to it, and try again:{ways}")

    def fit(self, *, offline: bool) -> list[str]:
        """The ready agents, less those of last resort while there are others."""
        ready = [agent.name for agent in self.ready(offline=offline)]
        return [name for name in ready if not self.candidates[name].last_resort] or ready

    def cast(self, wishes: Iterable[Wish], *, only: str | None, offline: bool, listed: bool = False) -> "Casting":
        """With `listed`, the user can read the preferences somewhere, and so is told of each stand-in."""
        if only:
            self.agent(only)
        casting = Casting()
        for stage, named in wishes:
            if stage.task == "approve":
                casting.stages.append(Stage(stage.task))
                continue
            wanted = only or stage.agent
            if only or named:
                self._known(wanted)
                chosen = self._named(wanted, None if only else stage.fallback, offline, strict=bool(only))
                casting.named |= {chosen, stage.fallback or chosen}
            else:
                chosen = self._preferred(wanted, offline, apart_from=casting.writers if stage.task == "review" else [])
            spare = stage.fallback if self._config.settings.fallback.enabled else None
            usable = spare and not self._problem(spare, offline)
            casting.stages.append(replace(stage, agent=chosen, fallback=spare if usable else None))
            if wanted not in (chosen, LOCAL) and (named or listed):
                why = self._problem(wanted, offline) or "is of the writer's vendor"
                casting.notes.append(f"{chosen} stands in for {wanted}, which {why}.")
        if self._config.settings.fallback.enabled:
            pairs = self._config.settings.fallback.map.items()
            casting.fallbacks = {name: spare for name, spare in pairs if not self._problem(spare, offline)}
            casting.spares = [name for name in self.candidates if not self._problem(name, offline)]
        return casting

    def _known(self, name: str) -> None:
        if name not in self.candidates:
            raise UsageError(f"Unknown agent '{name}'. {suggest(name, self.candidates)}")

    def _problem(self, name: str, offline: bool) -> str:
        candidate = self.candidates[name]
        return candidate.problem or ("is not marked `offline`" if offline and not candidate.agent.local else "")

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
        ready = self.fit(offline=offline or wanted == LOCAL)
        taken = {self.candidates[name].vendor for name in apart_from}
        return min(ready, key=lambda name: (self.candidates[name].vendor in taken, name != wanted))


class Casting(Struct):
    stages: list[Stage] = []
    notes: list[str] = []
    fallbacks: dict[str, str] = {}
    spares: list[str] = []
    pool: list[str] = []
    """Those that a planner may give work to."""
    named: set[str] = set()

    @property
    def cast(self) -> list[str]:
        """The agents that the stages or the config name."""
        names = [name for stage in self.stages for name in (stage.agent, stage.fallback)] + self.pool
        return list(dict.fromkeys(filter(None, [*names, *(self.fallbacks.get(name or "") for name in names)])))

    @property
    def writers(self) -> list[str]:
        return [stage.agent for stage in self.stages if stage.edits]
