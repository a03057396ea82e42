"""Gets a run's workspace ready: made for the first time, made again, or picked up after a stop."""

from pathlib import Path

from aicode.engines.checks.model import Check
from aicode.engines.processes.waiting import in_thread
from aicode.engines.runs.bench import stream, summary
from aicode.engines.runs.run import BY_HAND, Halt, Run
from aicode.engines.runs.state import Step
from aicode.engines.workspace.checkout import Checkout
from aicode.engines.workspace.loan import Loan
from aicode.engines.workspace.merge import rebase
from aicode.engines.workspace.paths import remove
from aicode.errors import AicodeError
from aicode.text import one_line


async def open_workspace(run: Run) -> None:
    state = run.state
    if state.base and not run.store.path.exists():
        raise AicodeError(f"The checkpoints in {run.store.path} were deleted. Start a new run.")
    if not state.base or not state.turn.start:
        await _start_from_today(run)
    elif not run.workspace.exists:
        if not state.taken:
            await run.note("The workspace was gone, so it was made again from the last checkpoint.")
        await _make(run)
        state.ignored, state.outside = [], []
        await run.put_files_at(state.head)


async def rescue(run: Run) -> None:
    """Close what a dead runner left open, and checkpoint whatever is on disk."""
    unfinished = [step for step in run.steps if step.status == "running"]
    await in_thread(remove, run.state.folder / "scratch")
    for line in [run, *map(run.in_lane, run.state.lanes)] if run.state.has_files else []:
        if line.workspace.exists:
            await in_thread(_clear_leftovers, line)
            if partial := next((step for step in unfinished if step.edits and step.lane == line.lane), None):
                await line.checkpoint(partial)
                await line.save()
            else:
                await line.notice_hand_edits()
    for lane in run.state.lanes.values():
        lane.status = "stopped" if lane.is_busy else lane.status
    for step in unfinished:
        step.status, step.ok = "cancelled" if run.cancelled else "interrupted", False
        await run.journal.save_step(run.state.id, step)


async def reopen_last_step(run: Run) -> None:
    """The step that stopped the turn is tried again, on top of any edits that the user has made since."""
    steps = [step for step in run.this_turn if step.kind == "agent" or step.edits]
    if not steps or (last := max(steps, key=lambda step: (step.kind != "manual", step.id))).status in (
        "done",
        "failed",
    ):
        return
    last.status = "interrupted"
    if last.edits and last.kind != "merge" and run.place.by_hand:
        run.head = last.after
        await run.adopt_hand_edits(f"{BY_HAND}/{run.place.by_hand}")
        last.after = run.head
    await run.journal.save_step(run.state.id, last)


def _clear_leftovers(run: Run) -> None:
    for lock in run.store.path.glob("*.lock"):
        lock.unlink()
    if (loan := Loan(run.workspace)).is_open:
        loan.end()


async def _start_from_today(run: Run) -> None:
    """Take a new snapshot. Whatever part of the change has not been applied is carried over to it."""
    state = run.state
    checkout, snapshot, absent = await _make(run)
    start = snapshot
    if state.base and run.store.changes(state.landed, state.head):
        state.turn.clashes = await in_thread(rebase, run.store, state.landed, state.head, run.workspace.root)
        start, _ = await in_thread(run.workspace.checkpoint, "Rebase")
    if not state.base and run.plan.review_base is not None:
        state.review_base = run.store.without(run.plan.review_base or run.store.empty_commit(), absent)
    elif state.base and run.plan.edits:
        state.review_base = ""
    state.origin, state.base, state.landed, state.taken = checkout.head(), snapshot, snapshot, ""
    state.ignored, state.outside = [], []
    run.head = state.turn.start = start
    await run.save()


async def _make(run: Run) -> tuple[Checkout, str, list[str]]:
    state, plan, workspace = run.state, run.plan, run.workspace
    if not Path(state.root).is_dir():
        raise AicodeError(f"The repository is no longer at {state.root}. Run `aicode resume` where it is now.")
    checkout = Checkout.around(Path(state.root))
    runnable = plan.edits or bool(plan.checks)
    snapshot, inventory = await in_thread(workspace.create, checkout, plan.max_untracked, runnable=runnable)
    state.workspaces += 1
    await run.journal.save(state)
    if runnable:
        await set_up(run)
        await in_thread(workspace.surroundings.probe_imports, workspace.root, inventory.files)
    workspace.surroundings.seal()
    await in_thread(workspace.save)
    for note in workspace.surroundings.notes:
        await run.note(note)
    return checkout, snapshot, inventory.absent


async def set_up(run: Run) -> None:
    async def work(step: Step) -> None:
        for command in run.plan.setup:
            result = await stream(run, step, Check("setup", command))
            if result.outcome != "passed":
                step.summary = summary(result)
                raise Halt(f"workspace.setup failed: `{command}`: {one_line(result.telling, 300)}")
            await in_thread(run.workspace.absorb)
        await in_thread(run.workspace.restore, run.workspace.head)

    if run.plan.setup:
        await run.step(
            Step(key=run.own_key(f"setup/{run.place.workspaces}"), name="setup", kind="setup"), type(None), work
        )
