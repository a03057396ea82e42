"""A front end's hold on a run: while it lasts, no runner and no other front end changes that run."""

import asyncio
import os
import signal
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from aicode.engines.control.standby import Standby, is_runner
from aicode.engines.control.watching import look, mark_if_stopped
from aicode.engines.processes.waiting import in_thread
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.locks import RunLock
from aicode.engines.runs.state import CANCEL_MARK, LIVE, State
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import AicodeError, UsageError

_GRACE_SECONDS = 15
_OTHER_FRONT_END_SECONDS = 10


class Busy(AicodeError):
    """A runner has it."""


class Hold:
    def __init__(self, journal: Journal, state: State, lock: RunLock) -> None:
        self.journal, self.state, self._lock = journal, state, lock

    async def save(self) -> None:
        await self.journal.save(self.state)

    async def launch(self, standby: Standby | None = None) -> None:
        """Hand the run to a runner. The state is the runner's from here on."""
        state = self.state
        state.status, state.reason, state.question, state.paused = "running", "", None, False
        await self.save()
        (state.folder / CANCEL_MARK).unlink(missing_ok=True)
        standby = standby or Standby()
        self._lock.name_runner(standby.pid)
        standby.hand_over(state.id, self._lock.fd)

    async def tidy(self) -> None:
        """End the processes that a dead runner left, and checkpoint the edits that it left."""
        from aicode.engines.processes import tree
        from aicode.engines.runs.opening import rescue
        from aicode.engines.runs.run import Run

        state, journal = self.state, self.journal
        await tree.end(state.process_mark)
        if state.status in ("interrupted", "cancelled"):
            run = Run(journal, state, await journal.plan(state.id), await journal.steps(state.id))
            run.shared.cancelled = state.status == "cancelled"
            await rescue(run)

    async def has_hand_edits(self) -> bool:
        state, workspace = self.state, self.state.workspace
        if state.by_hand or not state.has_files:
            return bool(state.by_hand)
        survey = await in_thread(workspace.survey)
        checkpoints = {state.head, state.turn.start, *(step.after for step in await self.journal.steps(state.id))}
        return bool(survey.edited or survey.untracked or workspace.head not in checkpoints)

    async def needs_work(self) -> None:
        """Refuse unless there is still something to take or go on from, with no edits that are not in it."""
        self.needs_checkpoints()
        await self.tidy()
        if await self.has_hand_edits():
            raise AicodeError(
                f"Its workspace was edited by hand. `aicode resume {self.state.id}` checks those edits in."
            )

    def needs_checkpoints(self) -> None:
        state = self.state
        if state.taken == "discarded":
            raise UsageError(f"Run {state.id} was discarded. Start a new one.")
        if not state.folder.is_dir() or (state.base and not state.store.path.is_dir()):
            raise UsageError(f"The checkpoints of run {state.id} have been removed. Start a new one.")

    def settle_in(self, checkout: Checkout | None) -> Checkout:
        """The checkout to act on. A run whose repository has moved is adopted by the one that holds its history."""
        state = self.state
        if checkout and checkout.project == state.project:
            state.root = state.root if Path(state.root).is_dir() else str(checkout.root)
            return checkout
        if Path(state.root).is_dir():
            if checkout:
                raise UsageError(f"Run {state.id} belongs to {state.root}. Go there first.")
            return Checkout.around(Path(state.root))
        if not checkout or (state.origin and not checkout.git.commit_id(state.origin)):
            raise UsageError(f"The repository of run {state.id} is no longer at {state.root}. Go to where it is now.")
        state.root, state.project = str(checkout.root), checkout.project
        return checkout


@asynccontextmanager
async def hold(journal: Journal, run_id: str, *, stop_with: signal.Signals | None = None) -> AsyncIterator[Hold]:
    """A live runner is stopped with the given signal, or else is a reason to refuse."""
    started = signalled = time.monotonic()
    while not (lock := RunLock.take(run_id)):
        waited, pid = time.monotonic() - started, RunLock.holder(run_id)
        if pid and stop_with and is_runner(pid):
            with suppress(ProcessLookupError):  # sent again and again, since a runner that is starting may miss it
                os.kill(pid, signal.SIGKILL if waited > _GRACE_SECONDS else stop_with)
            signalled = time.monotonic()
        elif pid and not stop_with and (await journal.state(run_id)).status in LIVE:
            raise Busy(f"Run {run_id} is still going. Wait for it, or stop it with `aicode cancel {run_id}`.")
        elif time.monotonic() - signalled > _OTHER_FRONT_END_SECONDS:
            raise AicodeError(f"Run {run_id} is open in another terminal. Finish there first.")
        await asyncio.sleep(0.02)
    try:
        state = await journal.state(run_id)
        mark_if_stopped(state)
        yield Hold(journal, state, lock)
    finally:
        lock.release()


async def salvage(journal: Journal, run_id: str) -> State:
    """The run, with whatever edits its dead runner left on disk taken into its change."""
    state = (await look(journal, run_id)).state
    if state.status not in LIVE and any(step.status == "running" for step in await journal.steps(run_id)):
        with suppress(Busy):
            async with hold(journal, run_id) as held:
                await held.tidy()
                return held.state
    return state
