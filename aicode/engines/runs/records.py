"""How each agent has done in a project: the runs whose result it wrote, and what became of them."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import median
from typing import TYPE_CHECKING

from msgspec import Struct

from aicode.engines.runs.costs import dollars, total
from aicode.engines.runs.history import seconds_of
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import State, Step
from aicode.text import counted, duration

if TYPE_CHECKING:
    from aicode.engines.runs.run import Run

ENOUGH_RUNS = 5
_LATEST_RUNS = 300


class Record(Struct):
    runs: int = 0
    verified: int = 0
    applied: int = 0
    seconds: list[float] = []
    costs: list[float] = []
    """Of the runs in which it reported one."""

    def __str__(self) -> str:
        if self.runs < ENOUGH_RUNS:
            return "too few runs here to judge"
        rates = f"{self.verified / self.runs:.0%} verified, {self.applied / self.runs:.0%} applied"
        cost = dollars(median(self.costs)) if self.costs else "an unknown cost"
        return f"{counted(self.runs, 'run')}: {rates}, typically {duration(median(self.seconds))} and {cost}"


async def records(journal: Journal, project: str) -> dict[str, Record]:
    """Over its latest runs."""
    return records_of([(state, await journal.steps(state.id)) for state in await journal.states(project, _LATEST_RUNS)])


def records_of(runs: Iterable[tuple[State, list[Step]]]) -> dict[str, Record]:
    """By agent. One with no runs has an empty record."""
    found: dict[str, Record] = defaultdict(Record)
    for state, steps in runs:
        if state.turn.finished and state.status in ("verified", "unverified", "failed"):
            edits = [step for step in steps if step.kind == "agent" and step.edits]
            for agent in {step.agent for step in edits if step.status == "done"}:
                _count(found[agent], state, [step for step in edits if step.agent == agent])
    return found


async def describe_agents(run: "Run", names: list[str]) -> str:
    """For a planner to choose from."""
    known = await records(run.journal, run.state.project)
    agents = [run.plan.agents[name] for name in names]
    return "\n".join(f"- {it.name} ({it.model or it.backend}{', local' * it.local}): {known[it.name]}" for it in agents)


def _count(record: Record, state: State, steps: list[Step]) -> None:
    lanes = [state.lanes[step.lane] for step in steps if step.lane in state.lanes]
    taken = any(not step.lane for step in steps) or any(lane.taken for lane in lanes)
    # A candidate that lost a race may well have been right.
    lost_but_sound = state.strategy == "race" and any(lane.reason == "verified" for lane in lanes)
    record.runs += 1
    record.verified += (taken and state.status == "verified") or (not taken and lost_but_sound)
    record.applied += taken and bool(state.applies or state.branch)
    record.seconds.append(sum(map(seconds_of, steps)))
    if (cost := total(step.usage for step in steps).cost_usd) is not None:
        record.costs.append(cost)
