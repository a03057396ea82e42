"""Frees the disk space of old runs. Their record in the journal stays."""

import time
from contextlib import suppress

from aicode.engines.control.holding import Busy, Hold, hold
from aicode.engines.control.watching import look_at_all
from aicode.engines.processes.waiting import in_thread
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import LIVE, State
from aicode.engines.workspace.paths import remove


async def collect(
    journal: Journal, days: float, *, unapplied_too: bool, only: set[str] | None = None
) -> tuple[list[State], list[State]]:
    """Returns the runs that were removed, and the old ones that were spared for the work that they hold."""
    removed, spared = [], []
    for sighting in await look_at_all(journal, None):
        state = sighting.state
        is_old = (state.ended or state.created) <= time.time() - days * 86400
        if is_old and state.status not in LIVE and state.folder.exists() and (only is None or state.id in only):
            with suppress(Busy):
                async with hold(journal, state.id) as held:
                    if await _holds_work(held) and not unapplied_too:
                        spared.append(held.state)
                    else:
                        await in_thread(state.workspace.remove)
                        await in_thread(remove, state.folder)
                        removed.append(held.state)
    await journal.forget(None, "baseline")
    return removed, spared


async def _holds_work(held: Hold) -> bool:
    state = held.state
    await held.tidy()
    if state.taken == "discarded" or not state.store.path.exists():
        return False
    unapplied = state.store.changes(state.landed, state.head) and state.head != state.branched
    unapplied = unapplied or (
        not (state.taken or state.branch) and any(lane.head != lane.start for lane in state.lanes.values())
    )
    return bool(unapplied or state.status == "interrupted" or await held.has_hand_edits())
