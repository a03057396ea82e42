"""The router: picks the specialist and the agent for a task, says so, and lets them answer it or make the change."""

from msgspec.structs import replace

from aicode.engines.checks.evidence import Evidence
from aicode.engines.runs import agents
from aicode.engines.runs.briefing import Cue
from aicode.engines.runs.grounding import briefing_for
from aicode.engines.runs.options import Ask
from aicode.engines.runs.plan import Plan, Stage
from aicode.engines.runs.records import describe_agents
from aicode.engines.runs.run import Run
from aicode.engines.runs.scenes import Route
from aicode.engines.strategies import routing, workflow
from aicode.engines.strategies.routing import CONNECTOR, UNKNOWN

_NO_ROUTE = "No specialist fits, so nothing was done. Say more, or hand it to a workflow with `aicode run`."


async def carry_out(run: Run) -> Evidence:
    options = run.plan.options(Ask)
    route = await run.journal.document(run.state.id, Route)
    stopped_there = options.route_only or (route and route.specialist == UNKNOWN)
    if not route or stopped_there or any(step.name == "route" for step in run.this_turn):
        route = await _route(run, options)
    if route.specialist == UNKNOWN or options.route_only:
        answer = f"Route: {routing.describe(route)}" + (f"\n{_NO_ROUTE}" if route.specialist == UNKNOWN else "")
        return Evidence(meant_to_edit=False, answer=answer)
    if route.specialist not in options.specialists:
        from aicode.engines.strategies import calling

        return await calling.carry_out(run, run.plan.connectors[route.specialist.removeprefix(CONNECTOR)], route.agent)
    run.plan = replace(run.plan, stages=[Stage("implement", route.agent)])
    instructions = options.specialists[route.specialist].instructions
    run.guidance = f"Work as this specialist.\n<specialist>\n{instructions}\n</specialist>"
    if route.edits or run.changed_files:
        return await workflow.carry_out(run)
    step, answer = await agents.consult(run, "answer", route.agent)
    run.heard = step.heard
    return Evidence(meant_to_edit=not answer, answer=answer)


def first_cue(plan: Plan) -> Cue:
    options = routing.with_connectors(plan.options(Ask), plan.connectors)
    return routing.cue(options, "\n".join(f"- {agent}" for agent in options.agents))


async def _route(run: Run, options: Ask) -> Route:
    options = routing.with_connectors(options, run.plan.connectors)
    form, cue = routing.form(options), routing.cue(options, await describe_agents(run, options.agents))
    step, text = await agents.fill_in(run, run.plan.stages[0], lambda _: cue, form)
    run.heard = step.heard
    route = form.read(text) or Route(UNKNOWN, reason=f"{step.agent} gave no route that can be read.")
    route.memories = [str(it) for it in (await briefing_for(run)).included if it.kind == "memory"]
    await run.journal.save_document(run.state.id, route)
    await run.note(f"Route: {routing.describe(route)}")
    return route
