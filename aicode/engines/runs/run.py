"""The kernel. A strategy is a function over a Run; called again after a crash, its finished steps answer at once."""

import asyncio
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar

from aicode.context.briefing.model import Briefing
from aicode.engines.agents.interface import Notice
from aicode.engines.processes.waiting import in_thread, to_the_end
from aicode.engines.runs import costs
from aicode.engines.runs.events import Ended, Event, Started
from aicode.engines.runs.hooks import Hooks
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.locks import own_number
from aicode.engines.runs.log import Log
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.room import lack_of_room
from aicode.engines.runs.state import Lane, Place, Question, State, Step, Turn
from aicode.engines.workspace.loan import Loan
from aicode.engines.workspace.workspace import Workspace
from aicode.errors import AicodeError
from aicode.text import counted

T = TypeVar("T")
BY_HAND = "Edited by hand"
_FINISHED = ("done", "failed")
_FIRST_PORT, _PORTS_EACH = 21000, 10


class Halt(AicodeError):
    """The run cannot go on now, and `resume` tries again from here."""


class Wait(NamedTuple):
    reason: str
    question: Question | None = None
    until: float | None = None


class Shared:
    """What the lanes of a run have in common, besides its record."""

    def __init__(self, main: "Run") -> None:
        self.main = main
        self.log = Log(main.journal, main.state.id)
        self.hooks = Hooks(main.plan, main.state, self.log, main.journal.secrets)
        self.briefings: dict[str, Briefing] = {}
        """By topic."""
        self.locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.waits: dict[str, Wait] = {}
        """By lane."""
        self.urgent = 0
        """An agent that has heard fewer messages than this is interrupted."""
        self.cancelled = False


class Run:
    """One line of work: the run's own, or one of its lanes."""

    def __init__(
        self, journal: Journal, state: State, plan: Plan, steps: list[Step], lane: str = "", of: "Run | None" = None
    ) -> None:
        self.journal, self.state, self.plan, self.steps, self.lane = journal, state, plan, steps, lane
        self.shared: Shared = of.shared if of else Shared(self)
        self.log = self.shared.log
        self.place: Place = state.lanes[lane] if lane else state
        self.workspace = state.workspace.lane(lane) if lane else state.workspace
        self.store = self.workspace.store
        self.head = self.place.head
        """The checkpoint that the strategy has reached. While it replays, the files are further on."""
        self.heard = state.heard
        """How many of the user's messages an editing step has been given."""
        self.stand_ins: dict[str, str] = {}
        """Who has taken over each agent's editing."""
        self.guidance = ""
        """What a strategy adds to the first prompt of each conversation."""
        self.topic = ""
        """What its agents are briefed on, where that is less than the whole task."""
        self.dropped = False
        """For a lane whose work is no longer wanted."""
        self._port = _FIRST_PORT
        self._counts: Counter[str] = Counter()
        self._ahead: set[str] = set()

    def in_lane(self, name: str, plan: Plan | None = None) -> "Run":
        return Run(self.journal, self.state, plan or self.plan, self.steps, name, self)

    @property
    def record(self) -> Lane:
        """Only a lane has one."""
        return self.state.lanes[self.lane]

    @property
    def cancelled(self) -> bool:
        return self.dropped or self.shared.cancelled

    @property
    def turn(self) -> Turn:
        """To a lane, every turn is the first."""
        turn = self.state.turn
        return Turn(turn.number, start=self.record.start) if self.lane else turn

    def start_turn(self) -> None:
        self.head, self.heard = self.turn.start, self.state.heard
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
        return [step for step in self.steps if step.turn == self.state.turn.number and step.lane == self.lane]

    @property
    def own_steps(self) -> list[Step]:
        """Those that led to this line's files. A lane begins afresh in each turn."""
        return self.this_turn if self.lane else [step for step in self.steps if not step.lane]

    @property
    def changed_files(self) -> list[str]:
        return self.store.changed_paths(self.state.base, self.head)

    def key(self, name: str) -> str:
        self._counts[name] += 1
        return self.own_key(f"{name}/{self._counts[name]}")

    def own_key(self, name: str) -> str:
        return f"{self.state.turn.number}{self.lane and f'@{self.lane}'}/{name}"

    def upcoming(self, name: str) -> Step | None:
        """The next agent's step of this name, if the journal has it already."""
        return self.recorded(self.own_key(f"{name}/{self._counts[name] + 1}/1"))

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
            step.base, step.lane = self.state.base, self.lane
            self.steps.append(step)
        step.status, step.ok, step.ended, step.summary = "running", True, None, ""
        await self.journal.save_step(self.state.id, step)
        await self.emit(step, Started(step.name, step.agent, step.kind, step.lane, step.role))
        return step

    async def _end(self, step: Step, result: object) -> None:
        step.ended, step.ok = time.time(), step.ok and step.status == "done"
        if step.edits or step.usage:  # first: once the step is closed, nothing would bring the run up to it
            await self.save()
        await self.journal.save_step(self.state.id, step, result)
        await self.emit(
            step, Ended(step.name, step.kind, step.status, step.ok, step.summary, step.ended - step.started)
        )
        self.shared.hooks.fire("step_end", step)

    async def save(self, *, replayed: bool = False) -> None:
        state = self.state
        if replayed or not self._ahead:
            self.place.head = self.head
            if not self.lane:
                state.changed_files = self.changed_files if state.base else []
        if state.taken == "applied" and state.head != state.landed:  # it was applied unfinished, and has gone on
            state.taken = ""
        state.cost_usd, state.spending = costs.sum_up(self.steps, self.plan.agents)
        await self.journal.save(state)

    async def emit(self, step: Step | None, event: Event) -> None:
        await self.log.emit(step.id if step else 0, event)

    async def note(self, text: str) -> None:
        text = f"{self.lane}: {text}" if self.lane else text
        if text not in self.state.notes:
            self.state.note(text)
            await self.emit(None, Notice(text))

    @contextmanager
    def with_ports(self) -> Iterator[None]:
        """Ports that no other workspace is given meanwhile, in any run."""
        with own_number("ports") as number:
            self._port = _FIRST_PORT + number * _PORTS_EACH
            yield

    def environment(self, folder: str, workspace: Workspace | None = None) -> dict[str, str]:
        ours = {"AICODE_RUN": self.state.id, "AICODE_LANE": self.lane, "AICODE_PORT": str(self._port)}
        return (workspace or self.workspace).environment(folder) | ours

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        (self.state.folder / "scratch").mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.state.folder / "scratch") as folder:
            yield Path(folder)

    async def checkpoint(self, step: Step) -> None:
        self.needs_workspace()  # or the loss of every file would pass for an edit
        step.after, self.place.ignored = await in_thread(self.workspace.checkpoint, step.name)
        self.head = step.after
        changed = self.store.changes(step.before, step.after)
        step.summary = step.summary or (f"{counted(len(changed), 'file')} changed" if changed else "no change")

    async def put_files_at(self, commit: str) -> None:
        if self.workspace.head != commit:
            await in_thread(Loan(self.workspace).move, commit, self.place.ignored)

    async def notice_hand_edits(self) -> None:
        commit, self.place.ignored = await in_thread(self.workspace.checkpoint, BY_HAND)
        known = {self.place.head, self.turn.start, self.place.by_hand, *(step.after for step in self.steps)}
        if commit not in known and self.store.subject(commit) == BY_HAND:
            self.place.by_hand = commit
            await self.journal.save(self.state)

    async def catch_up(self, *, only_replay: bool = False) -> None:
        """Make the user's hand edits a step, once replay has reached the tree that they were made on."""
        while self.recorded(key := self.own_key(f"manual/{self.head}")) or (
            self.place.by_hand and not (self._ahead or only_replay)
        ):
            await self.adopt_hand_edits(key)
            if key.endswith(self.head):
                return

    async def adopt_hand_edits(self, key: str) -> None:
        async def adopt(step: Step) -> None:
            await self.put_files_at(self.place.by_hand or step.after)
            await self.checkpoint(step)
            self.place.by_hand = None

        await self.step(Step(key=key, name="manual", kind="manual", agent="you", edits=True), type(None), adopt)
