"""Puts the golden set of routes to a real model, with the router's own prompt."""

import asyncio

from aicode.config import templates
from aicode.context.library import golden
from aicode.context.library.library import load
from aicode.engines.agents.interface import Agent, Failure
from aicode.engines.control.errands import errand
from aicode.engines.control.lineups import with_specialists
from aicode.engines.processes.waiting import together
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.options import Ask
from aicode.engines.strategies import routing
from aicode.errors import AicodeError

_AT_ONCE = 4


async def wrong_routes(journal: Journal, agent: Agent, template: str) -> list[str]:
    """One prompt a case, so it costs as much as that many `ask --route-only`."""
    library, turns = load(), asyncio.Semaphore(min(_AT_ONCE, agent.max_concurrent))

    async def mistake(case: golden.Case) -> str:
        options = with_specialists(Ask([agent.name]), library, case.task)
        values = {"task": case.task, **routing.cue(options, f"- {agent.name}").values}
        async with turns:
            outcome = await errand(journal, agent, "route", templates.render(template, values), idle_timeout=120)
        if isinstance(outcome, Failure):
            raise AicodeError(f"{agent.name} could not route: {outcome.message}")
        route = routing.form(options).read(outcome.text)
        if not route or route.specialist != case.specialist:
            return f"{case.task}: {route.specialist if route else 'no route'}, not {case.specialist}"
        if route.edits != case.edits and case.specialist != golden.UNKNOWN:
            return f"{case.task}: it {'would' if route.edits else 'would not'} edit"
        return ""

    return list(filter(None, await together(map(mistake, golden.cases()))))
