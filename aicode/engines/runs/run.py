"""The kernel. A strategy is a function over a Run; called again after a crash, its finished steps answer at once."""

import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from aicode.engines.agents.interface import Notice
from aicode.engines.processes.waiting import in_thread, to_the_end
from aicode.engines.runs import costs
from aicode.engines.runs.events import Ended, Event, Started
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.log import Log
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.room import lack_of_room
from aicode.engines.runs.state import State, Step
from aicode.engines.workspace.loan import Loan
from aicode.errors import AicodeError
from aicode.text import counted

T = TypeVar("T")
BY_HAND = "Edited by hand"
_FINISHED = ("done", "failed")


class Halt(AicodeError):
    """The run cannot go on now, and `resume` tries again from here."""


class Run:
    def __init__(self, journal: Journal, state: State, plan: Plan, steps: list[Step]) -> None:
        self.journal, self.state, self.plan, self.steps = journal, state, plan, steps
        self.log = Log(journal, state.id)
        self.workspace = state.workspace
        self.store = self.workspace.store
        self.head = state.head
        """The checkpoint that the strategy has reached. While it replays, the files are further on."""
        self.heard = state.heard
        """How many of the user's messages an editing step has been given."""
        self.stand_ins: dict[str, str] = {}
        """Who has taken over each agent's editing."""
        self.cancelled = False
        self._counts: Counter[str] = Counter()
        self._ahead: set[str] = set()

    def start_turn(self) -> None:
        self.head, self.heard = self.state.turn.start, self.state.heard
        self._counts.clear()
        self._ahead = {step.key for step in self.this_turn if step.kind == "agent" and step.status in _FINISHED}

    @property
    def replaying(self) -> bool:
        return bool(self._ahead)

    def replays_next(self, name: str) -> bool:
        """Whether the journal's next finished step of an agent has this name."""
        return next((step.name for step in self.steps if step.key in self._ahead), None) == name

    @property
    def this_turn(self) -> list[Step]:
        return [step for step in self.steps if step.turn == self.state.turn.number]

    @property
    def changed_files(self) -> list[str]:
        return self.store.changed_paths(self.state.base, self.head)

    def key(self, name: str) -> str:
        self._counts[name] += 1
        return f"{self.state.turn.number}/{name}/{self._counts[name]}"

    def recorded(self, key: str) -> Step | None:
        return next((step for step in self.steps if step.key == key), None)

    async def step(self, step: Step, shape: type[T], work: Callable[[Step], Awaitable[T]]) -> T:
        """Do `work` once: journal its result with its checkpoint, or answer from the journal."""
        self._ahead.discard(step.key)
        earlier = self.recorded(step.key)
        if earlier and earlier.status in _FINISHED:
            self.head = earlier.after if earlier.edits else self.head
            return await self.journal.result(earlier, shape)
        if step.edits:  # first, so that what is on disk while it reads `running` is always this step's own
            await self.put_files_at(earlier.after if earlier else self.head)
        step = await self._begin(earlier or step)
        try:
            result = await work(step)
            self._vouch_for(step)
        except BaseException as error:
            if step.edits and isinstance(error, AicodeError | OSError) and not isinstance(error, Halt):
                raise  # its edits may be in no checkpoint, so it stays open for `rescue`, as after a crash
            failed = isinstance(error, Halt) and step.kind != "agent"  # an agent's step is taken up again
            step.status = "cancelled" if self.cancelled else "failed" if failed else "interrupted"
            await to_the_end(self._end(step, None))
            raise
        step.status = "done" if step.status == "running" else step.status
        await to_the_end(self._end(step, result))
        return result

    def _vouch_for(self, step: Step) -> None:
        """A result that may be the disk's doing must not be journaled, or every resume would repeat it."""
        if step.kind != "setup":
            self.needs_workspace()
        if (not step.ok or step.status == "failed") and (complaint := lack_of_room(self.workspace.home)):
            raise AicodeError(complaint)

    def needs_workspace(self) -> None:
        if not self.workspace.exists:
            resume = f"aicode resume {self.state.id}"
            raise AicodeError(f"The workspace was deleted. `{resume}` makes it again from the last checkpoint.")

    async def _begin(self, step: Step) -> Step:
        if not step.id:
            step.turn, step.started, step.before, step.after = self.state.turn.number, time.time(), self.head, self.head
            step.base = self.state.base
            self.steps.append(step)
        step.status, step.ok, step.ended, step.summary = "running", True, None, ""
        await self.journal.save_step(self.state.id, step)
        await self.emit(step, Started(step.name, step.agent, step.kind))
        return step

    async def _end(self, step: Step, result: object) -> None:
        step.ended, step.ok = time.time(), step.ok and step.status == "done"
        if step.edits or step.usage:  # first: once the step is closed, nothing would bring the run up to it
            await self.save()
        await self.journal.save_step(self.state.id, step, result)
        await self.emit(
            step, Ended(step.name, step.kind, step.status, step.ok, step.summary, step.ended - step.started)
        )

    async def save(self, *, replayed: bool = False) -> None:
        state = self.state
        if replayed or not self._ahead:
            state.head, state.changed_files = self.head, self.changed_files if state.base else []
        if state.taken == "applied" and state.head != state.landed:  # it was applied unfinished, and has gone on
            state.taken = ""
        state.cost_usd, state.spending = costs.sum_up(self.steps, self.plan.agents)
        await self.journal.save(state)

    async def emit(self, step: Step | None, event: Event) -> None:
        await self.log.emit(step.id if step else 0, event)

    async def note(self, text: str) -> None:
        if text not in self.state.notes:
            self.state.note(text)
            await self.emit(None, Notice(text))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        (self.state.folder / "scratch").mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.state.folder / "scratch") as folder:
            yield Path(folder)

    async def checkpoint(self, step: Step) -> None:
        self.needs_workspace()  # or the loss of every file would pass for an edit
        step.after, self.state.ignored = await in_thread(self.workspace.checkpoint, step.name)
        self.head = step.after
        changed = self.store.changes(step.before, step.after)
        step.summary = step.summary or (f"{counted(len(changed), 'file')} changed" if changed else "no change")

    async def put_files_at(self, commit: str) -> None:
        if self.workspace.head != commit:
            await in_thread(Loan(self.workspace).move, commit, self.state.ignored)

    async def notice_hand_edits(self) -> None:
        commit, self.state.ignored = await in_thread(self.workspace.checkpoint, BY_HAND)
        known = {self.state.head, self.state.by_hand, *(step.after for step in self.steps)}
        if commit not in known and self.store.subject(commit) == BY_HAND:
            self.state.by_hand = commit
            await self.journal.save(self.state)

    async def catch_up(self) -> None:
        """Make the user's hand edits a step, once replay has reached the tree that they were made on."""
        while self.recorded(key := f"{self.state.turn.number}/manual/{self.head}") or (
            self.state.by_hand and not self._ahead
        ):
            await self.adopt_hand_edits(key)
            if key.endswith(self.head):
                return

    async def adopt_hand_edits(self, key: str) -> None:
        async def adopt(step: Step) -> None:
            await self.put_files_at(self.state.by_hand or step.after)
            await self.checkpoint(step)
            self.state.by_hand = None

        await self.step(Step(key=key, name="manual", kind="manual", agent="you", edits=True), type(None), adopt)
