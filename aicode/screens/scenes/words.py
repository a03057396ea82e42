"""A few words on a lane or a role: what it is doing, and what it has cost."""

from collections.abc import Sequence

from aicode.engines.reports.lines import Line
from aicode.engines.reports.scenes import lane_status, lane_tone
from aicode.engines.runs.costs import dollars, total
from aicode.engines.runs.state import State, Step
from aicode.screens.workflow.progress import clock


def cost_of(steps: Sequence[Step]) -> str:
    """For a narrow column: tokens where the price is unknown, and nothing where they are too."""
    usages = [step.usage for step in steps if step.usage]
    used = total(usages)
    if used.cost_usd is not None:
        return dollars(used.cost_usd) + "+" * any(usage.cost_usd is None for usage in usages)
    tokens = used.input_tokens + used.output_tokens
    return f"{tokens / 1000:,.0f}k tok" if tokens >= 1000 else f"{tokens} tok" if tokens else ""


def at_step(step: Step, state: State) -> Line:
    return Line("busy", f"{step.name.partition(' (')[0]} {clock([step], state)}".rstrip())


def doing(state: State, name: str, steps: Sequence[Step]) -> Line:
    """The step that a lane is at, or how it stands."""
    lane = state.lanes[name]
    status, live = lane_status(lane, state), [step for step in steps if step.status == "running"]
    if status == "working" and live and live[-1].kind == "question":
        return Line("doubt", "asks you")
    if status == "working" and live:
        return at_step(live[-1], state)
    if status == "working" and state.paused:
        return Line("info", "paused")
    if status == "done":
        status = lane.reason.partition(":")[0] or "merged"
    return Line(lane_tone(lane, state), status)


def by_lane(steps: Sequence[Step]) -> dict[str, list[Step]]:
    grouped: dict[str, list[Step]] = {}
    for step in steps:
        grouped.setdefault(step.lane, []).append(step)
    return grouped
