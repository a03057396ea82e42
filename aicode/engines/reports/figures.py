"""How agents and workflows have done."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from math import ceil
from statistics import median
from typing import Any

from msgspec import Struct

from aicode.engines.runs.costs import total
from aicode.engines.runs.history import Past, seconds_of
from aicode.engines.runs.records import records_of
from aicode.engines.runs.state import State, Step

VERDICTS = ("verified", "answered", "unverified", "failed")


class Timed(Struct, kw_only=True):
    median_seconds: float | None
    p90_seconds: float | None
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    """As much as is known."""
    cost_is_whole: bool


class AgentFigures(Timed, kw_only=True):
    agent: str
    steps: int
    failed: int
    failures: dict[str, int]
    runs: int
    """Those with a verdict in which it edited. The next two are among these."""
    verified: int
    applied: int


class WorkflowFigures(Timed, kw_only=True):
    workflow: str
    runs: int
    statuses: dict[str, int]
    success_rate: float | None
    applied: int
    repairs_per_run: float


def agent_figures(runs: Sequence[Past]) -> list[AgentFigures]:
    """The busiest first."""
    steps: dict[str, list[Step]] = defaultdict(list)
    failures: dict[str, Counter[str]] = defaultdict(Counter)
    for past in runs:
        for step in past.steps:
            steps[step.agent].append(step)
            if step.status == "failed":
                failures[step.agent][past.failures.get(step.id, "unknown")] += 1
    records, found = records_of((past.state, past.steps) for past in runs), []
    for agent, own in steps.items():
        seconds, record = [seconds_of(step) for step in own if step.status == "done"], records[agent]
        failed = failures[agent].total()
        counts: dict[str, Any] = {"runs": record.runs, "verified": record.verified, "applied": record.applied}
        counts |= {"steps": len(seconds) + failed, "failed": failed}
        found.append(AgentFigures(agent=agent, failures=dict(failures[agent]), **counts, **_timed(seconds, own)))
    return sorted(found, key=lambda figures: (-figures.steps, figures.agent))


def workflow_figures(runs: Sequence[Past]) -> list[WorkflowFigures]:
    """The most used first."""
    groups: dict[str, list[Past]] = defaultdict(list)
    for past in runs:
        groups[past.state.workflow].append(past)
    found = [
        WorkflowFigures(
            workflow=name,
            runs=len(own),
            statuses=dict(Counter(past.state.status for past in own)),
            success_rate=success_rate(past.state for past in own),
            applied=sum(bool(past.state.applies or past.state.branch) for past in own),
            repairs_per_run=round(sum(past.repairs for past in own) / len(own), 3),
            **_timed(
                [past.seconds or 0 for past in own if past.endings and past.state.status in VERDICTS],
                [step for past in own for step in past.steps],
            ),
        )
        for name, own in groups.items()
    ]
    return sorted(found, key=lambda figures: (-figures.runs, figures.workflow))


def success_rate(states: Iterable[State]) -> float | None:
    """Of the runs with a verdict, those that `aicode run` exits 0 for."""
    outcomes = [state.exit_code == 0 for state in states if state.status in VERDICTS]
    return sum(outcomes) / len(outcomes) if outcomes else None


def by_day(runs: Sequence[Past], days: int) -> dict[str, dict[str, int]]:
    """The statuses of the runs that began on each local day, up to today."""
    dates = [date.today() - timedelta(back) for back in reversed(range(days))]
    counts, first = {day: Counter[str]() for day in dates}, time.mktime(dates[0].timetuple())
    for past in runs:
        if past.state.created >= first and (day := date.fromtimestamp(past.state.created)) in counts:
            counts[day][past.state.status] += 1
    return {day.isoformat(): dict(statuses) for day, statuses in counts.items()}


def _timed(seconds: list[float], steps: list[Step]) -> dict[str, Any]:
    used = total(step.usage for step in steps)
    seconds.sort()
    return {
        "median_seconds": round(median(seconds), 3) if seconds else None,
        "p90_seconds": round(seconds[ceil(0.9 * len(seconds)) - 1], 3) if seconds else None,
        "input_tokens": used.input_tokens,
        "output_tokens": used.output_tokens,
        "cost_usd": used.cost_usd and round(used.cost_usd, 6),
        "cost_is_whole": all(step.usage and step.usage.cost_usd is not None for step in steps),
    }
