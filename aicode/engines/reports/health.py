"""What needs the user's attention, as far as the journal can tell. `aicode doctor` looks at the machine."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from aicode.engines.reports.figures import VERDICTS
from aicode.engines.runs import rests
from aicode.engines.runs.history import Past
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.plan import Plan
from aicode.text import counted, listed

_RECENT_RUNS, _IN_A_ROW = 20, 3


class Remark(Struct, frozen=True):
    status: Literal["ok", "note", "warning", "problem"]
    text: str
    fix: str = ""


async def health(journal: Journal, runs: Sequence[Past], plan: Plan | None) -> list[Remark]:
    """`plan` is that of the latest run, and names the agents."""
    resting = [(agent, await rests.rest_of(journal, agent)) for agent in plan.agents.values()] if plan else []
    return [
        *_recent(runs),
        *_failing_agents(runs[-_RECENT_RUNS:]),
        *(Remark("warning", journal.discreet(f"{agent.name} is {rest}.")) for agent, rest in resting if rest),
        *_open_runs(runs),
    ]


def _recent(runs: Sequence[Past]) -> Iterator[Remark]:
    if judged := [past.state for past in runs if past.state.status in VERDICTS][-_RECENT_RUNS:]:
        good, failed = (sum(state.exit_code == code for state in judged) for code in (0, 1))
        text = f"Of the last {counted(len(judged), 'run')} with a verdict, {good} succeeded and {failed} failed."
        yield Remark("problem" if failed * 2 > len(judged) else "ok" if good * 2 >= len(judged) else "warning", text)


def _failing_agents(runs: Sequence[Past]) -> Iterator[Remark]:
    streaks: dict[str, list[str]] = defaultdict(list)
    for past in runs:
        for step in past.calls:
            failure = past.failures.get(step.id, "unknown").replace("_", " ")
            streaks[step.agent] = [*streaks[step.agent], failure] if step.status == "failed" else []
    for agent, kinds in streaks.items():
        if len(kinds) >= _IN_A_ROW:
            text = f"{agent} failed its last {len(kinds)} steps ({listed(sorted(set(kinds)))})."
            yield Remark("problem", text, "aicode doctor --live")


def _open_runs(runs: Sequence[Past]) -> Iterator[Remark]:
    groups: dict[str, list[str]] = defaultdict(list)
    for state in (past.state for past in reversed(runs)):
        if state.status == "verified" and not (state.taken or state.branch):
            groups["untaken"].append(state.id)
        elif not state.taken:
            groups["asking" if state.question else state.status].append(state.id)
    if ids := groups["asking"]:
        yield Remark("warning", f"Waiting for your answer: {listed(ids)}.", f"aicode say {ids[0]} TEXT")
    if ids := groups["interrupted"]:
        yield Remark("warning", f"Interrupted: {listed(ids)}.", f"aicode resume {ids[0]}")
    if ids := groups["waiting"]:
        yield Remark("note", f"Paused, or waiting for an agent: {listed(ids)}.")
    if ids := groups["running"]:
        yield Remark("note", f"Running: {listed(ids)}.")
    if ids := groups["untaken"]:
        yield Remark("note", f"Verified, and not applied: {listed(ids)}.", f"aicode apply {ids[0]}")
