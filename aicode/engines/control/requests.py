"""Starts or follows up a run for another program, which has no terminal at which to answer a question."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from aicode.engines.control import planning, steering
from aicode.engines.control.order import Order
from aicode.engines.control.standby import Standby
from aicode.engines.control.watching import look
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.plan import Budget
from aicode.engines.runs.state import LIVE
from aicode.engines.runs.tasks import Task
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError
from aicode.text import listed

_ONLY_FOR = {
    "workflow": ["workflow"],
    "base": ["workflow"],
    "agents": ["race", "swarm", "ask"],
    "reviewer": ["race", "swarm"],
    "times": ["race"],
    "first": ["race"],
    "max_turns": ["team"],
    "workers": ["swarm"],
    "tasks": ["swarm"],
    "approve": ["swarm"],
    "route_only": ["ask"],
}
Argument = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=100_000)]
"""What a program can be given."""


class NotTrusted(UsageError):
    """Only the user, at a terminal, can change that."""

    def __init__(self, checkout: Checkout) -> None:
        super().__init__(f"This project is not trusted yet, or has changed. Run `aicode trust` in {checkout.root}.")


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)


class SwarmTask(_Strict):
    id: str
    task: str
    needs: list[str] = []
    """The ids of the tasks that must be done first."""
    perspective: str = "implementer"


class RunRequest(_Strict):
    """A task, with the options of the command line. As there, the agents and checks that it names need no consent."""

    task: str | None = None
    """Only a workflow that begins with a review can do without."""
    strategy: Literal["workflow", "team", "race", "swarm", "ask"] = "workflow"
    workflow: str = "default"
    base: Argument | None = None
    """With review-only: review everything since this revision."""
    agent: str | None = None
    """The one agent for every step."""
    agents: list[str] = Field([], max_length=100)
    """Those that race, take a swarm's tasks, or may be routed to."""
    reviewer: str | None = None
    """Of a race or a swarm."""
    times: int | None = Field(None, ge=1, le=26)
    """How often each agent enters a race."""
    first: bool = False
    """Stop a race at the first candidate that is verified."""
    max_turns: int | None = Field(None, ge=1, le=1000)
    """Of a team."""
    workers: int | None = Field(None, ge=1, le=64)
    """A swarm's tasks at once."""
    tasks: list[SwarmTask] = []
    """A swarm's plan, in place of the planner's."""
    approve: bool = False
    """A swarm shows its plan, and waits for a yes."""
    route_only: bool = False
    """With ask: say who would take it, and stop."""
    checks: list[Argument] = Field([], max_length=100)
    """Shell commands to judge by, in place of the project's."""
    allow: list[Argument] = Field([], max_length=100)
    """More commands that editing agents may run."""
    max_iterations: int | None = Field(None, ge=0, le=100)
    """Rounds of repair."""
    offline: bool = False
    """Use local agents only, and install nothing."""
    budget: float | None = Field(None, gt=0)
    """Stop at this cost, in US dollars."""
    token_budget: int | None = Field(None, ge=1, le=10**15)

    def order(self, config_files: Sequence[Path] = ()) -> Order:
        for name in self.model_dump(exclude_defaults=True):
            if self.strategy not in (fitting := _ONLY_FOR.get(name, [self.strategy])):
                raise UsageError(f"`{name}` has no effect on a {self.strategy} run. It is for: {listed(fitting)}.")
        return Order(
            **self.model_dump(exclude={"tasks", "budget", "token_budget"}),
            tasks=[Task(**task.model_dump()) for task in self.tasks],
            budget=Budget(self.budget, self.token_budget),
            config_files=list(config_files),
            attended=False,
        )


async def start(journal: Journal, checkout: Checkout, request: RunRequest, config_files: Sequence[Path] = ()) -> str:
    """The new run's id. It goes on by itself, in a process of its own."""
    order, standby = request.order(config_files), Standby()
    try:
        draft = await planning.draft(journal, checkout, order)
        if draft.consent:
            raise NotTrusted(checkout)
        return await steering.start(journal, checkout, draft.plan, standby)
    finally:
        standby.dismiss()


async def say(
    journal: Journal, checkout: Checkout, run_id: str, text: str, config_files: Sequence[Path], *, now: bool
) -> None:
    """A follow-up runs the project's hooks and checks again, so it needs trust as a start does."""
    has_stopped = (await look(journal, run_id)).state.status not in LIVE
    if has_stopped and not await planning.is_still_trusted(journal, checkout, await journal.plan(run_id), config_files):
        raise NotTrusted(checkout)
    await steering.say(journal, checkout, run_id, text, now=now)
