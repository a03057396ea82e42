"""Runs kept up to date for a front end that stays open, at a cost that does not grow with their number."""

from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from aicode.engines.checks.evidence import Evidence
from aicode.engines.control.holding import salvage
from aicode.engines.control.watching import look, look_at_own
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.locks import RunLock
from aicode.engines.runs.state import LIVE, State, Step
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import AicodeError

_FIRST_PAGE = 100


class Board:
    """A project's newest runs, and any older one that has changed since the board was first read."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._known: dict[str, State] = {}
        self._live: set[str] = set()
        self._wanted, self._read, self._mark = _FIRST_PAGE, 0, 0
        self.states: list[State] = []
        """Newest first. A new list whenever anything in it has changed."""

    @property
    def has_more(self) -> bool:
        return len(self.states) >= self._read > 0

    def want_more(self) -> None:
        if self.has_more:
            self._wanted = self._read * 4

    async def refresh(self, journal: Journal) -> None:
        # Saving a run replaces its row, and so gives it the highest rowid.
        [(mark,)] = await journal.database.run("SELECT coalesce(max(rowid), 0) FROM runs")
        if (wanted := self._wanted) != self._read:
            sightings = await look_at_own(journal, self._checkout, wanted)
        else:
            sql = "SELECT id, project FROM runs WHERE rowid > ?"
            rows = await journal.database.run(sql, self._mark) if mark != self._mark else []
            # A run from before the repository was moved is known, but filed under the old project.
            saved = {run for run, project in rows if project == self._checkout.project or run in self._known}
            stopped = {run for run in self._live if RunLock.holder(run) is None}
            sightings = [await look(journal, run) for run in stopped | saved]
        self._mark, self._read = mark, wanted
        if sightings:
            self._known |= {sighting.state.id: sighting.state for sighting in sightings}
            self.states = sorted(self._known.values(), key=lambda state: -state.created)
            self._live = {state.id for state in self.states if state.status in LIVE}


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
    task = same.task if same else (await journal.plan(state.id)).task
    if same and same.state is state:
        evidence = same.evidence
    else:
        with suppress(AicodeError, OSError):  # on a full disk, say, the run must still be shown
            await salvage(journal, state.id)  # what it saves is read at the next refresh
        evidence = None if state.status in LIVE else await journal.evidence(state.id)
    return Dossier(state, task, await journal.steps(state.id), evidence)
