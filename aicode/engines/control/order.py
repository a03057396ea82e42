"""A task and its options, as a front end collects them."""

from pathlib import Path

from msgspec import Struct

from aicode.engines.runs.plan import Budget
from aicode.errors import UsageError

MAX_TASK_BYTES = 2 * 2**20


class Order(Struct, frozen=True, kw_only=True):
    task: str | None
    """None when none was given, which a review allows."""
    workflow: str = "default"
    agent: str | None = None
    """The one agent for every step."""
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
