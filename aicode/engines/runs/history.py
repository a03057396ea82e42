"""A run as statistics see it."""

from typing import NamedTuple

from msgspec import Struct

from aicode.engines.runs.state import State, Step


class Ending(NamedTuple):
    """A run has another for each time that it is taken up again."""

    status: str
    seconds: float


class Past(Struct):
    state: State
    steps: list[Step] = []
    """Those of agents."""
    failures: dict[int, str] = {}
    """The kind of failure, by step."""
    endings: list[Ending] = []

    @property
    def calls(self) -> list[Step]:
        """The steps that are over for good: a cancelled or interrupted one may be taken up again."""
        return [step for step in self.steps if step.status in ("done", "failed")]

    @property
    def repairs(self) -> int:
        return sum(step.name in ("repair", "refine") and step.status == "done" for step in self.steps)

    @property
    def seconds(self) -> float | None:
        """Without the time between an ending and a follow-up."""
        return sum(ending.seconds for ending in self.endings) if self.endings else None


def seconds_of(step: Step) -> float:
    return max(0, (step.ended or step.started) - step.started)
