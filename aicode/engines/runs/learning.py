"""What a run leaves in the memory. None of it calls a model, and none of it can fail a run."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from aicode.engines.agents.interface import Notice
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.state import State
from aicode.errors import AicodeError, explain

if TYPE_CHECKING:
    from aicode.engines.runs.run import Run

_PATIENCE = 1
_HEAD_START = 3
"""Seconds in which the run has the machine to itself."""


async def learn(run: Run) -> None:
    """Called each time that a run ends, once its status is saved."""
    try:
        await _record(run.journal, run.state, run.plan, _fate(run.state))
    except Exception as error:
        with suppress(AicodeError):
            await run.emit(None, Notice(f"The memory could not learn from this run. {explain(error)}"))
            await run.log.flush()


async def learn_fate(journal: Journal, state: State, *, undone: bool = False) -> None:
    """After the user has taken a result, or let it go. That is done by now, and must not be reported as failed."""
    with suppress(Exception):
        await _record(journal, state, await journal.plan(state.id), _fate(state) or "undone" * undone)


async def prepare(run: Run) -> None:
    """Fetch the model and make vectors while the agents work. Whatever is unfinished at the end is left for later."""
    await asyncio.sleep(_HEAD_START)
    if (options := run.plan.memory) and options.model:
        from aicode.context.memory.background import catch_up_meanwhile
        from aicode.context.search.models import should_fetch

        if should_fetch(options):
            await run.emit(None, Notice(f"Fetching {options.model} for the memory's search. This run does not wait."))
        catch_up_meanwhile(run.state.project, options)


def _fate(state: State) -> str:
    if state.taken != "applied" and state.branch and state.branched == state.head:
        return "branched"  # discarding it afterwards only tidies up
    return state.taken or "partly applied" * bool(state.applies)


async def _record(journal: Journal, state: State, plan: Plan, fate: str) -> None:
    if not plan.memory:
        return
    from aicode.context.memory.learned import keep
    from aicode.context.memory.store import open_store
    from aicode.engines.runs.lessons import Lessons

    lessons = Lessons(journal, state, plan, await journal.steps(state.id))
    await lessons.gather(fate)
    async with open_store(state.project, Path(state.root), _PATIENCE) as store:
        await keep(store, state.id, lessons.nodes, lessons.edges, lessons.files)
