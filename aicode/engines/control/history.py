"""Many runs at once. After the first time, only those that have changed are read."""

import sys
from collections import defaultdict
from typing import Self

from aicode.engines.control.watching import look, projects_of
from aicode.engines.runs.audit import BEGINNINGS
from aicode.engines.runs.history import Ending, Past
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import LIVE
from aicode.engines.workspace.checkout import Checkout


class History:
    def __init__(self, projects: list[str] | None, since: float = 0) -> None:
        """None stands for every project."""
        self.projects, self.since = projects, since
        self.runs: list[Past] = []
        """Oldest first."""
        self._known: dict[str, Past] = {}
        self._open: list[str] = []
        self._endings: dict[str, list[Ending]] = defaultdict(list)
        self._began: dict[str, float] = {}
        self._last_save = self._last_deed = 0

    @classmethod
    async def of(cls, journal: Journal, checkout: Checkout | None, since: float = 0, run: str = "") -> Self:
        """That of one run, or else of a checkout, or else of every project."""
        history = cls(sorted(await projects_of(journal, checkout)) if checkout else None, since)
        if run:
            history._last_save, history._open = sys.maxsize, [run]
        await history.refresh(journal)
        return history

    async def refresh(self, journal: Journal) -> bool:
        """Whether anything differs."""
        changed = await self._read_endings(journal)
        last, found = await journal.pasts(self.projects, self.since, self._last_save, self._open)
        still_open = [past for past in found if past.state.status in LIVE]  # their runners may die, saving nothing
        for past in still_open:
            past.state = (await look(journal, past.state.id)).state
        self._last_save, self._open = max(last, self._last_save), [past.state.id for past in still_open]
        for past in found:
            past.endings = self._endings[past.state.id]
            changed = changed or past != self._known.get(past.state.id)
            self._known[past.state.id] = past
        if changed:
            self.runs = sorted(self._known.values(), key=lambda past: past.state.created)
        return changed

    async def _read_endings(self, journal: Journal) -> bool:
        marks = await journal.run_marks(self._last_deed)
        for self._last_deed, run, action, moment in marks:
            if action in BEGINNINGS:
                self._began[run] = moment
            else:
                self._endings[run].append(Ending(action, max(0, moment - self._began.get(run, moment))))
                self._began[run] = moment
        return bool(marks)
