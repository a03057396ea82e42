"""Runs kept up to date for a front end that stays open, at a cost that does not grow with their number."""

import asyncio
import json
import re
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct, convert

from aicode.engines.checks.evidence import Evidence
from aicode.engines.control.holding import salvage
from aicode.engines.control.watching import look, look_at_own
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.locks import RunLock
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.state import LIVE, State, Step
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import AicodeError

_FIRST_PAGE = 100
_MOST_FOUND, _MOST_RECALLED = 300, 200
_SEARCHED = ("id", "title", "status", "taken", "workflow")
_UNENDED = f"(state GLOB '*running*' OR state GLOB '*waiting*') AND json_extract(state, '$.status') IN {LIVE}"
"""The first part spares parsing the others."""


def needs_user(state: State) -> bool:
    """It goes no further until the user does something."""
    is_paused = state.paused and state.status == "waiting"
    return not state.taken and (bool(state.question) or is_paused or state.status == "interrupted")


class Board:
    """A project's newest runs, those that have not ended, and any other that was looked for or has changed."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._known: dict[str, State] = {}
        self._wanted, self._read, self._mark = _FIRST_PAGE, 0, 0
        self._searched, self._found_all = list[str](), False
        self._reading = asyncio.Lock()
        self.states: list[State] = []
        """Those that need the user, those that are going, then the rest; each newest first. New when it has changed."""
        self.pressing: list[State] = []
        """The first two kinds."""

    @property
    def has_more(self) -> bool:
        return len(self.states) >= self._read > 0

    def want_more(self) -> None:
        if self.has_more:
            self._wanted = self._read * 4

    async def refresh(self, journal: Journal) -> None:
        async with self._reading:
            # Saving a run replaces its row, and so gives it the highest rowid.
            [(mark,)] = await journal.database.run("SELECT coalesce(max(rowid), 0) FROM runs")
            if (wanted := self._wanted) != self._read:
                self._add([each.state for each in await look_at_own(journal, self._checkout, wanted)])
            if self._read:
                self._add([(await look(journal, run)).state for run in await self._changed(journal, mark)])
            elif len(self.states) >= wanted:
                await self._find(journal, _UNENDED)
            self._mark, self._read = mark, wanted

    async def matching(self, journal: Journal, words: list[str]) -> list[State]:
        """Those with each of these lower-case words in their id, title, status or workflow, however old."""
        if not words:
            return self.states
        if self.has_more and words != self._searched and not self._has_all_with(words):
            text = " || ' ' || ".join(f"coalesce(json_extract(state, '$.{field}'), '')" for field in _SEARCHED)
            # What JSON keeps as it is can be looked for in the whole row, which spares parsing most of them.
            rough = [f"%{part}%" for part in re.findall("[a-z0-9]+", " ".join(words))[:8]]
            condition = " AND ".join(["state LIKE ?"] * len(rough) + [f"{text} GLOB ?"] * len(words[:8]))
            async with self._reading:
                found = await self._find(journal, condition, *rough, *map(_in_any_case, words[:8]))
            self._searched, self._found_all = words, found < _MOST_FOUND
        texts = ((state, " ".join(getattr(state, field) for field in _SEARCHED).lower()) for state in self.states)
        return [state for state, text in texts if all(word in text for word in words)]

    def _has_all_with(self, words: list[str]) -> bool:
        """They only narrow a search that found all there was."""
        return self._found_all and all(any(old in word for word in words) for old in self._searched)

    async def _changed(self, journal: Journal, mark: int) -> set[str]:
        sql = "SELECT id, project FROM runs WHERE rowid > ?"
        rows = await journal.database.run(sql, self._mark) if mark != self._mark else []
        # A run from before the repository was moved is known, but filed under the old project.
        saved = {run for run, project in rows if project == self._checkout.project or run in self._known}
        return saved | {it.id for it in self.pressing if it.status in LIVE and RunLock.holder(it.id) is None}

    async def _find(self, journal: Journal, condition: str, *values: str) -> int:
        """Take in the newest that fit. Returns how many there were."""
        sql = f"SELECT id, state FROM runs WHERE project = ? AND {condition} ORDER BY created DESC LIMIT {_MOST_FOUND}"
        rows = await journal.database.run(sql, self._checkout.project, *values)
        new = [convert(json.loads(state), State) for run, state in rows if run not in self._known]
        self._add([(await look(journal, it.id)).state if it.status in LIVE else it for it in new])
        return len(rows)

    def _add(self, states: list[State]) -> None:
        if states:
            self._known |= {state.id: state for state in states}
            self.states = sorted(
                self._known.values(), key=lambda it: (not needs_user(it), it.status not in LIVE, -it.created)
            )
            self.pressing = [state for state in self.states if needs_user(state) or state.status in LIVE]


def _in_any_case(word: str) -> str:
    """A pattern for GLOB, since LIKE knows the cases of ASCII only."""
    letters = (f"[{it}{it.upper()}]" if it.isalpha() or it in "*?[" else it for it in word)
    return f"*{''.join(letters)}*"


async def recent_tasks(journal: Journal, checkout: Checkout) -> list[str]:
    """Newest first, each once."""
    sql = "SELECT data FROM runs JOIN documents ON run = id AND name = 'plan' WHERE project = ? ORDER BY created DESC"
    rows = await journal.database.run(f"{sql} LIMIT {_MOST_RECALLED}", checkout.project)
    return list(dict.fromkeys(json.loads(plan)["task"] for (plan,) in rows))


class Version(NamedTuple):
    """Something to show as a diff."""

    label: str
    old: str
    new: str
    step: Step | None = None


class Dossier(Struct, frozen=True):
    """All that is shown of one run, but for its events."""

    state: State
    task: str = ""
    steps: list[Step] = []
    evidence: Evidence | None = None
    plan: Plan | None = None

    def number_of(self, step: Step) -> int:
        """As `rewind` and `show` count."""
        return sum(other.is_work and other.id <= step.id for other in self.steps)

    def version_of(self, step: Step) -> Version:
        label = f"Step {self.number_of(step)}: {step.name}" if step.is_work else step.name
        return Version(label, step.before, step.after, step)

    @property
    def versions(self) -> list[Version]:
        """The run's change, the user's own that it reviewed, and that of each step that made one."""
        state = self.state
        whole = (
            [Version("Whole change", state.base, state.head)] if state.changed_files or not state.review_base else []
        )
        own = [Version("Your change", state.review_base, state.base)] if state.review_base else []
        return whole + own + [self.version_of(step) for step in self.steps if step.before != step.after]


async def read_dossier(journal: Journal, state: State, earlier: Dossier | None) -> Dossier:
    """What cannot have changed is taken from the `earlier` one."""
    same = earlier if earlier and earlier.state.id == state.id else None
    plan = same.plan if same and same.plan else await journal.plan(state.id)
    if same and same.plan and same.state is state:
        evidence = same.evidence
    else:
        with suppress(AicodeError, OSError):  # on a full disk, say, the run must still be shown
            await salvage(journal, state.id)  # what it saves is read at the next refresh
        evidence = None if state.status in LIVE else await journal.evidence(state.id)
    return Dossier(state, plan.task, await journal.steps(state.id), evidence, plan)
