"""Starts and stops the demo's runs, as any front end does."""

import asyncio
import signal

from aicode.app.demo.part import Part
from aicode.engines.control import steering
from aicode.engines.control.holding import hold
from aicode.engines.control.standby import Standby
from aicode.engines.runs.journal import Journal, open_journal
from aicode.engines.workspace.checkout import Checkout


async def start(journal: Journal, checkout: Checkout, part: Part) -> str:
    from aicode.engines.control import planning

    standby = Standby()
    draft = await planning.draft(journal, checkout, part.order)
    return await steering.start(journal, checkout, draft.plan, standby)


async def stop_all() -> None:
    """Returns once no runner is left. One that has given its verdict still writes to the memory."""

    async def stop(run_id: str) -> None:
        async with hold(journal, run_id, stop_with=signal.SIGINT):
            pass

    async with open_journal() as journal:
        await asyncio.gather(*(stop(state.id) for state in await journal.states(None, -1)))
