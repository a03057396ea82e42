"""The router: picks the specialist and the agent for a task, says so, and lets them answer it or make the change."""

from aicode.engines.checks.evidence import Evidence
from aicode.engines.runs import agents
from aicode.engines.runs.grounding import briefing_for
from aicode.engines.runs.options import Ask
from aicode.engines.runs.plan import Plan, Stage
from aicode.engines.runs.prompting import Cue
from aicode.engines.runs.records import describe_agents
from aicode.engines.runs.run import Run
from aicode.engines.runs.scenes import Route
from aicode.engines.runs.verifier import Verifier
from aicode.engines.strategies import routing, workflow
from aicode.engines.strategies.routing import CONNECTOR, UNKNOWN

_NO_ROUTE = "No specialist fits, so nothing was done. Say more, or hand it to a workflow with `aicode run`."


async def carry_out(run: Run) -> Evidence:
    options = run.plan.options(Ask)
    route = await run.journal.document(run.state.id, Route)
    if route and run.turn.kind != "task" and not run.upcoming("route"):
        await run.catch_up()
        if run.changed_files:  # by the agent or by hand, so from here on it is a workflow
            return await workflow.carry_out(run, [Stage("implement", route.agent or options.agents[0])])
    has_called = any(step.name == "connector" and step.turn < run.turn.number for step in run.steps)
    if not route or (run.turn.kind in ("task", "follow-up") and not has_called):
        route = await _route(run, options, route)  # "now fix it" needs other rights than the question had
    if route.specialist == UNKNOWN or options.route_only:
        answer = f"Route: {routing.describe(route)}" + (f"\n{_NO_ROUTE}" if route.specialist == UNKNOWN else "")
        return Evidence(meant_to_edit=False, answer=answer)
    if route.specialist not in options.specialists:
        from aicode.engines.strategies import calling

        return await calling.carry_out(run, run.plan.connectors[route.specialist.removeprefix(CONNECTOR)], route.agent)
    instructions = options.specialists[route.specialist].instructions
    run.guidance = f"Work as this specialist.\n<specialist>\n{instructions}\n</specialist>"
    if route.edits:
        return await workflow.carry_out(run, [Stage("implement", route.agent)])
    step, answer = await agents.consult(run, "answer", route.agent)
    run.heard = step.heard
    await (verifier := Verifier(run)).settle(None)  # of edits made by hand meanwhile, if there are any
    return await verifier.evidence(None, answer, meant_to_edit=not answer)


def first_cue(plan: Plan) -> Cue:
    options = routing.with_connectors(plan.options(Ask), plan.connectors)
    return routing.cue(options, "\n".join(f"- {agent}" for agent in options.agents))


async def _route(run: Run, options: Ask, earlier: Route | None) -> Route:
    options = routing.with_connectors(options, run.plan.connectors)
    form, cue = routing.form(options), routing.cue(options, await describe_agents(run, options.agents))
    step, text = await agents.fill_in(run, run.plan.stages[0], lambda _: cue, form)
    run.heard = step.heard
    route = form.read(text) or Route(UNKNOWN, reason=f"{step.agent} gave no route that can be read.")
    if route.specialist == UNKNOWN and earlier and earlier.specialist in options.specialists:
        return earlier  # a follow-up may be too short to tell by
    route.memories = [f"{it.name}: {it.gist}" for it in (await briefing_for(run)).included if it.kind == "memory"]
    await run.journal.save_document(run.state.id, route)
    await run.note(f"Route: {routing.describe(route)}")
    return route
