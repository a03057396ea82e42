"""The files of a change, and which of them the user has marked."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from aicode.engines.control.board import Dossier
from aicode.engines.reports.patches import FileDiff
from aicode.widgets.diff_code import status_of, tally
from aicode.widgets.diff_rows import Remark
from aicode.widgets.ink import Span, flat, width_of
from aicode.widgets.listing import Listing, Sides
from aicode.widgets.offers import offer


class FileRow(NamedTuple):
    file: FileDiff
    flags: list[Span]


class Files(Listing[FileRow]):
    def __init__(self) -> None:
        super().__init__(self._sides, lambda row: row.file.path, id="files")
        self.border_title = "1 Files"
        self.marked: set[str] = set()
        self._pending: set[str] = set()
        """What is still there to apply."""
        self._commits = ("", "")

    async def show_files(self, run: Dossier, files: Sequence[FileDiff], remarks: Sequence[Remark]) -> None:
        state = run.state
        if files and (commits := (state.landed, state.head)) != self._commits:
            untouched = state.landed == state.base
            pending = state.changed_files if untouched else await asyncio.to_thread(state.store.changed_paths, *commits)
            self._commits, self._pending = commits, set(pending)
            self.marked &= self._pending
            self.refresh()
        flags: dict[str, dict[Span, None]] = {
            path: {("applied", "$muted"): None} for path in set(state.changed_files) - self._pending
        }
        for remark in remarks:
            flags.setdefault(remark.place.path, {})[remark.label[0], remark.style] = None
        self.show([FileRow(file, list(flags.get(file.path, ()))) for file in files])

    def _cannot_mark(self) -> str:
        return "" if self.current and self.current.file.path in self._pending else "Nothing here is left to apply."

    @offer("mark", unless=_cannot_mark)
    def toggle_mark(self) -> None:
        assert self.current
        self.marked ^= {self.current.file.path}
        self.refresh_line(self.cursor)

    def _sides(self, row: FileRow) -> Sides:
        flags = [span for flag in row.flags for span in ((" ", ""), flag)][1:]
        right = [*flags, *tally(row.file)]
        box = (
            ("■ ", "$focus")
            if row.file.path in self.marked
            else ("□ " if row.file.path in self._pending else "  ", "$muted")
        )
        folder, slash, name = flat(row.file.path).rpartition("/")
        folder += slash
        # The end of a path says the most, so its beginning gives way.
        if folder and (excess := width_of([(folder + name, ""), *right]) + 6 - self.width) > 0:
            folder = "…" + folder[min(excess + 1, len(folder) - 1) :]
        return [box, status_of(row.file), (folder, "$muted"), (name, "")], right
