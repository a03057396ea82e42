"""The `dynamic` workflow: the planner composes the steps. If it cannot, the default ones run."""

from msgspec import Struct

from aicode.engines.checks.evidence import Evidence
from aicode.engines.runs import agents
from aicode.engines.runs.forms import TEXT, Form, list_of, one_of, record
from aicode.engines.runs.options import Dynamic
from aicode.engines.runs.plan import Plan, Stage
from aicode.engines.runs.prompting import Cue
from aicode.engines.runs.records import describe_agents
from aicode.engines.runs.run import Run
from aicode.engines.strategies import workflow
from aicode.text import one_line

_TASKS = ("plan", "implement", "debug", "test", "document", "review", "refine")
_MOST_STEPS = 8


class _Step(Struct):
    task: str
    agent: str


class Composition(Struct):
    steps: list[_Step]
    reason: str = ""


async def carry_out(run: Run) -> Evidence:
    options = run.plan.options(Dynamic)
    planner, *default = run.plan.stages
    if run.turn.kind == "task":
        await _compose(run, planner, options)
    composed = await run.journal.document(run.state.id, Composition)
    stages = [Stage(step.task, step.agent) for step in composed.steps] if composed else default
    return await workflow.carry_out(run, stages)


def first_cue(plan: Plan) -> Cue:
    return _cue("\n".join(f"- {agent}" for agent in plan.options(Dynamic).agents))


async def _compose(run: Run, planner: Stage, options: Dynamic) -> None:
    form = Form(
        Composition,
        record(steps=list_of(record(task=one_of(*_TASKS), agent=one_of(*options.agents))), reason=TEXT),
        'Your reply held no steps that can be read. Reply with one JSON object alone, whose key "steps" is a list of'
        ' objects with "task" and "agent".',
        lambda composed: _problem(composed.steps, options),
    )
    cue = _cue(await describe_agents(run, options.agents))
    try:
        step, text = await agents.fill_in(run, planner, lambda _: cue, form)
    except agents.AgentFailed as failure:
        return await run.note(f"The `default` workflow runs instead. {failure}")
    if not (composed := form.read(text)):
        return await run.note(f"The `default` workflow runs instead, as {step.agent} gave no steps that can be used.")
    await run.journal.save_document(run.state.id, composed)
    steps = " → ".join(f"{each.task} ({each.agent})" for each in composed.steps)
    return await run.note(f"{step.agent} chose: {steps}. {one_line(composed.reason, 300)}".strip())


def _cue(agents: str) -> Cue:
    return Cue("compose", {"choices": ", ".join(_TASKS), "message": agents})


def _problem(steps: list[_Step], options: Dynamic) -> str:
    if any(step.task not in _TASKS or step.agent not in options.agents for step in steps):
        return f"Each task must be one of {', '.join(_TASKS)}, and each agent one of {', '.join(options.agents)}."
    work = [step.task for step in steps if step.task != "plan"]
    if not work or work[0] in ("review", "refine") or len(steps) > _MOST_STEPS:
        return f"Give at most {_MOST_STEPS} steps, and make the change before you review it."
    return ""
