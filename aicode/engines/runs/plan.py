"""Everything that a run is told at its start. No agent can change it, and no later edit to the settings does."""

from itertools import groupby
from typing import Literal, TypeVar

from msgspec import Struct

from aicode.config.memory_options import MemoryOptions
from aicode.context.briefing.model import BriefingOptions
from aicode.engines.agents.connector import Connector
from aicode.engines.agents.interface import Agent, Usage
from aicode.engines.checks.model import Check
from aicode.engines.runs.options import Dynamic, Race, Strategy, Swarm, Team, Verify, Workflow

T = TypeVar("T")


class Stage(Struct, frozen=True):
    task: str
    agent: str = ""
    fallback: str | None = None
    role: str = ""

    @property
    def edits(self) -> bool:
        return self.task not in ("review", "plan", "approve", "route")

    def __str__(self) -> str:
        return f"{self.role or self.task} ({self.agent})" if self.agent else self.task


class Budget(Struct, frozen=True):
    usd: float | None = None
    tokens: int | None = None

    def reached_by(self, used: Usage) -> "Budget":
        """Only those of its limits that are spent."""
        usd = self.usd if (used.cost_usd or 0) >= (self.usd or 0) else None
        return Budget(usd, self.tokens if used.input_tokens + used.output_tokens >= (self.tokens or 0) else None)


class Plan(Struct, frozen=True, kw_only=True):
    task: str
    folder: str
    """Where the user was, relative to the top of the repository."""
    workflow: str
    strategy: Strategy = Workflow()
    stages: list[Stage]
    agents: dict[str, Agent]
    fallbacks: dict[str, str]
    """For an agent that fails, the one that the config names."""
    spares: list[str]
    """After those, any of these: ready, and approved by the user."""
    budget: Budget
    checks: list[Check]
    prompts: dict[str, str]
    notes: list[str]
    """Substitutions, and anything else decided for the user."""
    review_base: str | None
    """For a workflow that begins with a review: the commit to compare the user's work with. Empty for no commit."""
    setup: list[str]
    install: Literal["ask", "always", "never"]
    max_untracked: float
    allow: list[str]
    unrestricted: bool
    project_settings: bool
    """The user trusts the repository's own settings and hooks for the agent CLIs."""
    max_iterations: int
    idle_timeout: float
    retry_timeout: float
    parallel_checks: int
    slow_checks: float
    briefing: BriefingOptions
    hooks: dict[str, list[str]]
    """The user's shell commands, by the point of the run that they are for."""
    hook_timeout: float
    agent_tools: bool = False
    """Its agents are lent the graph and memory tools."""
    offline: bool = False
    """Runs that are started within it are too."""
    connectors: dict[str, Connector] = {}
    ancestors: list[str] = []
    """The runs that it was started within, eldest first."""

    @property
    def memory(self) -> MemoryOptions | None:
        """None when it is switched off."""
        return self.briefing.memory

    def options(self, kind: type[T]) -> T:
        assert isinstance(self.strategy, kind)
        return self.strategy

    @property
    def outline(self) -> str:
        """Its stages, with those that work side by side between bars."""
        if isinstance(self.strategy, Team):
            return ", ".join(f"{name} ({role.agent})" for name, role in self.strategy.roles.items())
        if isinstance(self.strategy, Race | Swarm):
            groups = (" | ".join(map(str, group)) for _, group in groupby(self.stages, lambda stage: stage.task))
            return " → ".join(groups)
        return " → ".join(map(str, self.stages[:1] if isinstance(self.strategy, Dynamic) else self.stages))

    @property
    def edits(self) -> bool:
        if isinstance(self.strategy, Verify):
            return False
        return any(stage.edits for stage in self.stages) or not isinstance(self.strategy, Workflow)
