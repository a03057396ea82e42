"""A run as a pipeline: what is done, what is at work and what is to come, with its time and cost."""

import re
import time
from collections.abc import Iterator, Sequence
from itertools import groupby

from aicode.engines.control.board import Dossier
from aicode.engines.reports.lines import Tone, step_line
from aicode.engines.reports.scenes import lane_line
from aicode.engines.runs.costs import dollars, total
from aicode.engines.runs.options import Team
from aicode.engines.runs.state import LIVE, State, Step
from aicode.text import duration
from aicode.widgets.pipeline import Box


def clock(steps: Sequence[Step], state: State, *, ticking: bool = False) -> str:
    """The time in which any of them was at work. A wait for the user is not work.

    Unless `ticking`, it goes by minutes while they work: each tick draws its panel again, which is dear over SSH.
    """
    is_going = state.status == "running"
    steps = [step for step in steps if step.kind != "question" and (step.ended or is_going)]
    seconds, reached = 0.0, 0.0
    for start, end in sorted((step.started, step.ended or time.time()) for step in steps):
        seconds, reached = seconds + max(0, end - max(start, reached)), max(reached, end)
    if any(not step.ended for step in steps):
        minutes, rest = divmod(int(seconds), 60)
        return f"{minutes}:{rest:02}" if ticking else f"{minutes or '<1'}m"
    return duration(seconds) if steps else ""


def cost(steps: Sequence[Step]) -> str:
    """In dollars if any are known, with a plus while some are not, and otherwise in tokens."""
    steps = [step for step in steps if step.kind == "agent"]
    used = total(step.usage for step in steps)
    if used.cost_usd is not None:
        return dollars(used.cost_usd) + "+" * any(not step.usage or step.usage.cost_usd is None for step in steps)
    tokens = used.input_tokens + used.output_tokens
    return f"{tokens // 1000:,}k tokens" if tokens >= 10_000 else f"{tokens:,} tokens" if tokens else ""


def role_name(role: str) -> str:
    """Short, as in `developer` and `qa`."""
    return re.sub(r"^(software|project)_|_engineer$", "", role).replace("_", " ")


def boxes(run: Dossier) -> list[Box]:
    """Of the latest turn that has steps, since a follow-up goes through the pipeline again."""
    turn = max((step.turn for step in run.steps), default=1)
    steps = [step for step in run.steps if step.turn == turn]
    if run.plan and isinstance(team := run.plan.strategy, Team):
        roles = [
            _box(run, role_name(name), role.agent, [step for step in run.steps if step.role == name], "|")
            for name, role in team.roles.items()
        ]
        return [*roles, *_in_a_row(run, [step for step in steps if not step.role][-1:])]
    if in_lanes := [number for number, step in enumerate(steps) if step.lane]:
        before, after = steps[: in_lanes[0]], steps[in_lanes[-1] + 1 :]
        return [*_in_a_row(run, before), *_lanes(run), *_in_a_row(run, after)]
    return [*_in_a_row(run, steps), *_to_come(run, steps)]


def _box(run: Dossier, name: str, agent: str, steps: list[Step], joint: str = "→", tone: Tone | None = None) -> Box:
    tones = [step_line(step, run.state).tone for step in steps]
    if steps and steps[-1].kind == "question" and tones[-1] == "busy":
        tone = "doubt"
    elif tones and not tone:
        decisive: list[Tone] = ["busy", "bad", "good"] if name == "checks" else ["busy"]
        tone = next((each for each in decisive if each in tones), tones[-1])
    spent = " · ".join(filter(None, [clock(steps, run.state), cost(steps)]))
    return Box(name, agent, tone=tone or "detail", spent=spent, joint=joint)


def _in_a_row(run: Dossier, steps: list[Step]) -> Iterator[Box]:
    """Checks that follow one another share a box."""
    for _, grouped in groupby(steps, lambda step: None if step.kind == "check" else step.id):
        first = (group := list(grouped))[0]
        if first.kind == "check":
            names = dict.fromkeys(step.name.partition(" (")[0] for step in group)
            yield _box(run, "checks", ", ".join(names), group)
        else:
            yield _box(run, first.name, "you" if first.kind == "question" else first.agent, group)


def _lanes(run: Dossier) -> Iterator[Box]:
    for number, (name, lane) in enumerate(run.state.lanes.items()):
        steps = [step for step in run.steps if step.lane == name]
        tone = lane_line(name, run.state).tone if lane.status != "waiting" else None
        label = f"{name} (picked)" if lane.taken and run.state.strategy == "race" else name
        yield _box(run, label, lane.agent, steps, "|" if number else "→", tone)


def _to_come(run: Dossier, steps: list[Step]) -> Iterator[Box]:
    """As planned. A repair may come between, and a review with no findings leaves nothing to refine."""
    state, plan = run.state, run.plan
    if not plan or state.status not in LIVE or state.turn.number > 1:
        return
    stages = list(plan.stages) if plan.strategy.name in ("workflow", "ask") else []
    for step in steps:
        names = [stage.task for stage in stages]
        del stages[: names.index(step.name) + 1 if step.name in names else 0]
    checks = [_box(run, "checks", ", ".join(check.name for check in plan.checks), [])] if plan.checks else []
    yield from checks if steps and steps[-1].kind == "agent" and steps[-1].edits else []
    for stage in stages:
        yield _box(run, stage.task, stage.agent or "you", [])
        yield from checks if stage.edits else []
