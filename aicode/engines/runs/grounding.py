"""Gets a run its briefing: once for each topic, and listed in the run's record."""

from contextlib import suppress
from pathlib import Path

from aicode.context.briefing.model import Briefing
from aicode.engines.runs.run import Run
from aicode.errors import AicodeError


async def briefing_for(run: Run) -> Briefing:
    from aicode.context.briefing.briefing import brief
    from aicode.context.briefing.memories import count_uses

    state, known, topic = run.state, run.shared.briefings, run.topic or run.plan.task
    async with run.shared.locks["briefing"]:
        if topic not in known:
            root, plan = Path(state.root), run.plan
            known[topic] = await brief(topic, root, state.project, plan.briefing, review_base=plan.review_base)
            with suppress(AicodeError):  # a count is not worth a run
                await count_uses(known[topic], state.project)
            state.briefed = list(dict.fromkeys([*state.briefed, *map(str, known[topic].included)]))
            for problem in known[topic].problems:
                await run.shared.main.note(problem)
    return known[topic]
