"""Parallel work. A lane is a `Run` with a workspace of its own, forked from the run's, which stands still meanwhile."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from msgspec import Struct

from aicode.engines.processes.waiting import in_thread, to_the_end
from aicode.engines.runs import inbox
from aicode.engines.runs.opening import reopen_last_step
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
    """One that an earlier turn left undone begins afresh."""
    for name, lane in lanes.items():
        known = run.state.lanes.get(name)
        if not known or not (known.taken or known.turn == run.turn.number):
            await in_thread(run.workspace.lane(name).remove)
            lane.turn, run.state.lanes[name] = run.turn.number, lane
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
        if not lane.workspace.exists:
            await in_thread(fork, run.workspace, lane.workspace, record.head)
            record.ignored, record.outside = list(run.state.ignored), []
        await reopen_last_step(lane)
        lane.start_turn()
        with lane.with_ports():
            yield lane
    finally:
        if record.is_busy:
            await to_the_end(mark(lane, "stopped"))


async def mark(lane: Run, status: LaneStatus, reason: str = "") -> None:
    record = lane.state.lanes[lane.lane]
    record.status, record.reason = status, one_line(reason, 300)
    writers = (step.agent for step in reversed(lane.this_turn) if step.kind == "agent" and step.edits)
    record.agent = next(writers, record.agent)
    await inbox.show_waiting(lane, None)


async def close(lane: Run) -> None:
    """Remove its files. The checkpoints stay, and so does whatever they could not hold of work that was taken."""
    record, state = lane.state.lanes[lane.lane], lane.state
    ignored = [path for path in record.ignored if path not in state.ignored]
    if record.taken and (left_out := ignored + record.outside):
        await in_thread(lane.workspace.keep, ignored, record.outside, state.shelf)
        await lane.note(f"Left out of the change, being ignored by git or inside a dependency: {listed(left_out)}.")
    await in_thread(lane.workspace.remove)


async def merge(lane: Run, base: str) -> Merged:
    """Carry the lane's change since `base` on to where the run is now."""

    async def work(step: Step) -> Merged:
        onto, clashes = lane.shared.main.head, ""
        if onto != base or step.after != step.before:
            clashes = await _carry(lane, base, step.before, onto)
        step.ok, step.summary = not clashes, "it conflicts with what was merged meanwhile" if clashes else "no conflict"
        await lane.checkpoint(step)
        lane.state.lanes[lane.lane].onto = onto
        return Merged(onto, clashes)

    await lane.catch_up()
    return await lane.step(Step(key=lane.key("merge"), name="merge", kind="merge", edits=True), Merged, work)


async def join(run: Run, name: str, commit: str, summary: str) -> None:
    """Make `commit` the run's own, with any edits that the user made in its workspace while the lanes worked."""

    async def work(step: Step) -> None:
        step.summary = summary
        await run.put_files_at(commit)
        if (by_hand := run.state.by_hand) and await _carry(run, run.turn.start, by_hand, commit):
            run.state.shelf.mkdir(exist_ok=True)
            patch = run.state.shelf / "by-hand.patch"
            patch.write_bytes(run.store.patch(run.turn.start, by_hand, binary=True))
            await run.note(f"Some of your edits in the workspace conflict with the agents'. All are kept in {patch}.")
        run.state.by_hand = None
        await run.checkpoint(step)

    if not run.recorded(key := run.key(name)):
        await run.notice_hand_edits()
    await run.step(Step(key=key, name=name, kind="merge", edits=True), type(None), work)


async def _carry(run: Run, base: str, commit: str, onto: str) -> str:
    await run.put_files_at(onto)
    return await in_thread(rebase, run.store, base, commit, run.workspace.root)
