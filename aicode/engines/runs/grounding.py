"""Gets a run its briefing: once for each topic, begun early, and listed in the run's record."""

import asyncio
from pathlib import Path

from aicode.context.briefing.model import Briefing
from aicode.engines.runs.run import Run


def begin(run: Run) -> "asyncio.Task[Briefing]":
    briefings = run.shared.briefings
    if (topic := run.topic or run.plan.task) not in briefings:
        briefings[topic] = asyncio.create_task(_gather(run, topic))
    return briefings[topic]


async def briefing_for(run: Run) -> Briefing:
    briefing = await asyncio.shield(begin(run))
    run.state.briefed = list(dict.fromkeys([*run.state.briefed, *map(str, briefing.included)]))
    for problem in briefing.problems:
        await run.shared.main.note(problem)
    return briefing


async def _gather(run: Run, topic: str) -> Briefing:
    from aicode.context.briefing.briefing import brief

    return await brief(topic, Path(run.state.root), run.state.project, run.plan.briefing)
