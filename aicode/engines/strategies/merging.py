"""Brings a lane's change into the run's result: one lane at a time, and only if the checks still hold."""

from aicode.engines.runs import agents, lanes
from aicode.engines.runs.run import Run
from aicode.engines.runs.verifier import Verifier
from aicode.text import listed, one_line


class Unmerged(Exception):
    """Says why."""


async def merge_back(lane: Run, agent: str) -> None:
    """Other lanes may merge while this one's agent works. From its second conflict on they wait, or it could starve."""
    main, record = lane.shared.main, lane.record
    base, repairs, conflicts = record.built_on or record.start, 0, 0
    while True:
        await lanes.mark(lane, "merging")
        async with lane.shared.locks["merge"]:
            merged = await lanes.merge(lane, base)
            base, conflicts, verifier = merged.onto, conflicts + bool(merged.clashes), Verifier(lane, merged.onto)
            puts_off_redo = merged.clashes and conflicts == 1
            if not puts_off_redo:
                await _redo(lane, agent, merged.clashes)
                await verifier.check_for_merging()
                if not verifier.broken and base == main.head:  # they differ only in a replay
                    return await _land(lane, verifier, repaired=bool(repairs))
        await lanes.mark(lane, "working")
        if puts_off_redo:
            await _redo(lane, agent, merged.clashes)
        elif verifier.broken:
            before, repairs = lane.head, repairs + 1
            if repairs <= lane.plan.max_iterations:
                await agents.edit(lane, "repair", agent, {"failures": await verifier.objections()})
            if lane.head == before:
                raise Unmerged(f"it breaks {listed(verifier.broken, 3)}")


async def _redo(lane: Run, agent: str, clashes: str) -> None:
    """Silence must not pass for a resolution: the clashing part is not in the files."""
    if not clashes:
        return
    record, before = lane.record, lane.head
    record.built = False
    answer = (await agents.edit(lane, "redo", agent, {"message": clashes})).answer
    if lane.head == before and not answer:
        raise Unmerged("it conflicts with another task, and the agent did not resolve that")
    if answer:
        record.add_caveat(f"task {lane.lane} left out a part that conflicted, saying: {one_line(answer, 200)}")
    record.built = True


async def _land(lane: Run, verifier: Verifier, *, repaired: bool) -> None:
    main, record = lane.shared.main, lane.record
    if repaired and not lane.store.changes(main.head, lane.head):
        record.built = False
        raise Unmerged("its repair took the whole change back")
    if main.head != lane.state.base:  # the run's own proof knows only the tests that the snapshot had
        for weakening in await verifier.weakenings():
            record.add_caveat(f"in task {lane.lane}, {weakening}")
    record.merged, record.taken, record.status = True, True, "done"
    main.head = main.turn.merged = record.head = lane.head
    await main.save()
