"""Gets a run its briefing: once for each topic, and listed in the run's record."""

from pathlib import Path

from aicode.context.briefing.model import Briefing
from aicode.engines.runs.run import Run


async def briefing_for(run: Run) -> Briefing:
    from aicode.context.briefing.briefing import brief

    state, known, topic = run.state, run.shared.briefings, run.topic or run.plan.task
    async with run.shared.locks["briefing"]:
        if topic not in known:
            known[topic] = await brief(topic, Path(state.root), state.project, run.plan.briefing)
            state.briefed = list(dict.fromkeys([*state.briefed, *map(str, known[topic].included)]))
            for problem in known[topic].problems:
                await run.shared.main.note(problem)
    return known[topic]
