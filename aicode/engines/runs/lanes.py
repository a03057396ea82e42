"""Parallel work. A lane is a `Run` with a workspace of its own, forked from the run's, which stands still meanwhile."""

import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from msgspec import Struct

from aicode.engines.processes.waiting import in_thread, to_the_end
from aicode.engines.runs import inbox
from aicode.engines.runs.opening import reopen_last_step, set_up
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Lane, LaneStatus, Step
from aicode.engines.workspace.forking import fork
from aicode.engines.workspace.merge import rebase
from aicode.text import listed, one_line


class Merged(Struct, frozen=True):
    onto: str
    clashes: str
    """The part of the lane's change that did not merge, as a patch."""


async def declare(run: Run, lanes: Mapping[str, Lane]) -> None:
    """One that an earlier turn left undone begins afresh, unless all that failed was to merge it."""
    for name, lane in lanes.items():
        known = run.state.lanes.get(name)
        if not known or not (known.taken or known.turn == run.turn.number):
            await in_thread(run.workspace.lane(name).remove)
            if known and known.built and not known.merged:  # its agent has been paid for that
                lane.start = lane.head = known.head
                lane.built_on = known.onto or known.built_on or known.start
                lane.built, lane.caveats = True, known.caveats
            lane.turn, lane.snapshot, run.state.lanes[name] = run.turn.number, run.state.base, lane
    await run.save()


@asynccontextmanager
async def enter(run: Run, name: str, plan: Plan) -> AsyncIterator[Run]:
    """The lane, forked from where the run is now, or taken up where it stopped."""
    record = run.state.lanes[name]
    if not record.start:
        record.start = record.head = run.head
    lane = run.in_lane(name, plan)
    try:
        await mark(lane, "working")
        with lane.with_ports():
            if not lane.workspace.exists:
                await _make(lane)
            await reopen_last_step(lane)
            lane.start_turn()
            yield lane
    finally:
        if record.is_busy:
            await to_the_end(mark(lane, "stopped"))


async def _make(lane: Run) -> None:
    place, workspace = lane.place, lane.workspace
    await in_thread(fork, lane.shared.main.workspace, workspace, place.head)
    place.workspaces, place.ignored, place.outside = place.workspaces + 1, [], []
    await lane.journal.save(lane.state)
    await set_up(lane)
    workspace.surroundings.made = time.time()
    await in_thread(workspace.save)


async def mark(lane: Run, status: LaneStatus, reason: str = "") -> None:
    record = lane.record
    record.status, record.reason = status, one_line(reason, 300)
    writers = (step.agent for step in reversed(lane.this_turn) if step.kind == "agent" and step.edits)
    record.agent = next(writers, record.agent)
    await inbox.show_waiting(lane, None)


async def close(lane: Run) -> None:
    """Remove its files. The checkpoints stay, and so does whatever they could not hold."""
    record, shelf = lane.record, lane.state.shelf / lane.lane
    await in_thread(lane.workspace.keep, record.ignored, record.outside, shelf)
    if record.taken and record.ignored:
        await lane.note(f"Ignored by git, so left out of the change and kept in {shelf}: {listed(record.ignored)}.")
    await in_thread(lane.workspace.remove)


async def merge(lane: Run, base: str) -> Merged:
    """Carry the lane's change since `base` on to where the run is now."""

    async def work(step: Step) -> Merged:
        onto, clashes = lane.shared.main.head, ""
        if onto != base or step.after != step.before:
            clashes = await _carry(lane, base, step.before, onto)
        step.ok, step.summary = not clashes, "it conflicts with what was merged meanwhile" if clashes else "no conflict"
        await lane.checkpoint(step)
        lane.record.onto = onto
        return Merged(onto, clashes)

    await lane.catch_up()
    return await lane.step(Step(key=lane.key("merge"), name="merge", kind="merge", edits=True), Merged, work)


async def join(run: Run, name: str, base: str, commit: str, summary: str) -> None:
    """Make `commit` the run's own, with any edits that the user made to `base` while the lanes worked."""

    async def work(step: Step) -> None:
        step.summary = summary
        await run.put_files_at(commit)
        if (by_hand := run.state.by_hand) and await _carry(run, base, by_hand, commit):
            run.state.shelf.mkdir(exist_ok=True)
            patch = run.state.shelf / "by-hand.patch"
            patch.write_bytes(run.store.patch(base, by_hand, binary=True))
            await run.note(f"Some of your edits in the workspace conflict with the agents'. All are kept in {patch}.")
        run.state.by_hand = None
        await run.checkpoint(step)

    if not run.recorded(key := run.key(name)):
        await run.notice_hand_edits()
    await run.step(Step(key=key, name=name, kind="merge", edits=True), type(None), work)


async def _carry(run: Run, base: str, commit: str, onto: str) -> str:
    await run.put_files_at(onto)
    return await in_thread(rebase, run.store, base, commit, run.workspace.root)
