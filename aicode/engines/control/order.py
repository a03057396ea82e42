"""A task and its options, as a front end collects them."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from aicode.engines.runs.plan import Budget
from aicode.engines.runs.tasks import Task, Tasks
from aicode.errors import UsageError

MAX_TASK_BYTES = 2 * 2**20


class Order(Struct, frozen=True, kw_only=True):
    task: str | None
    """None when none was given, which a review allows."""
    strategy: Literal["workflow", "team", "race", "swarm", "ask"] = "workflow"
    workflow: str = "default"
    agent: str | None = None
    """The one agent for every step."""
    agents: list[str] = []
    """Those that race, work on a swarm's tasks, or may be routed to."""
    reviewer: str | None = None
    times: int | None = None
    """How often each of `agents` enters a race."""
    first: bool = False
    max_turns: int | None = None
    workers: int | None = None
    tasks: list[Task] = []
    approve: bool = False
    route_only: bool = False
    checks: list[str] = []
    max_iterations: int | None = None
    base: str | None = None
    offline: bool = False
    allow: list[str] = []
    budget: Budget = Budget()
    config_files: list[Path] = []
    attended: bool = True
    """Someone is there to answer a question about installing."""

    def __post_init__(self) -> None:
        if self.task is not None:
            check_text(self.task, "task")
        if self.tasks and (problem := Tasks(self.tasks).problem()):
            raise UsageError(problem)
        if not all(map(str.strip, self.checks)):
            raise UsageError("A check is empty. Give a shell command, as in: --check 'pytest -q'")


def check_text(text: str, what: str) -> None:
    if not text.strip():
        raise UsageError(f"The {what} is empty. Say what you want done.")
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise UsageError(f"The {what} is not UTF-8 text. Check your terminal's encoding.") from None
    if size > MAX_TASK_BYTES:
        raise UsageError(f"The {what} is larger than the limit of 2 MB. Put the bulk in a file, and name that in it.")
