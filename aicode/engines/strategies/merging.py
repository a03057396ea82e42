"""Brings a lane's change into the run's result: one lane at a time, and only if the checks still hold."""

from aicode.engines.runs import agents, lanes
from aicode.engines.runs.run import Run
from aicode.engines.runs.verifier import Verifier
from aicode.text import listed


async def merge_back(lane: Run, agent: str) -> str:
    """Returns why it could not be merged, if so. Other lanes may merge while this one is repaired."""
    main, base, repairs = lane.shared.main, lane.turn.start, 0
    while True:
        await lanes.mark(lane, "merging")
        async with lane.shared.locks["merge"]:
            merged = await lanes.merge(lane, base)
            base = merged.onto
            if merged.clashes and not await _redo(lane, agent, merged.clashes):
                return "it conflicts with another task, and the agent did not resolve that"
            verifier = Verifier(lane, base)
            await verifier.check(whole=True)
            if not verifier.broken and base == main.head:  # they differ only in a replay
                record = lane.state.lanes[lane.lane]
                record.taken, record.status = True, "done"
                main.head = main.turn.merged = record.head = lane.head
                await main.save()
                return ""
        if verifier.broken:
            if (repairs := repairs + 1) > lane.plan.max_iterations:
                return f"it breaks {listed(verifier.broken, 3)}"
            await lanes.mark(lane, "working")
            before = lane.head
            await agents.edit(lane, "repair", agent, {"failures": await verifier.objections()})
            if lane.head == before:
                return f"it breaks {listed(verifier.broken, 3)}"


async def _redo(lane: Run, agent: str, clashes: str) -> bool:
    """Silence must not pass for a resolution: the clashing part is not in the files."""
    before = lane.head
    return bool((await agents.edit(lane, "redo", agent, {"message": clashes})).answer) or lane.head != before
