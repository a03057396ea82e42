"""A diff of any size, all of its files in one scroll."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from textual.strip import Strip

from aicode.engines.reports.comments import Place
from aicode.engines.reports.patches import FileDiff
from aicode.widgets.code_view import CodeView
from aicode.widgets.cursor_view import CursorView
from aicode.widgets.diff_code import Pen, status_of, tally
from aicode.widgets.diff_rows import Aside, Code, Remark, Row, Title, lay_out
from aicode.widgets.offers import offer
from aicode.widgets.reading import Searchable

_SPLIT_FROM = 140


class DiffView(CursorView, CodeView, Searchable):
    def __init__(self, *, id: str, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.files: Sequence[FileDiff] = []
        self.rows: list[Row] = []
        self._remarks: Sequence[Remark] = []
        self._split: bool | None = None
        """None leaves it to the width."""
        self._digits = 0
        self._laid_out_at = 80
        """The width that it last had. While it is hidden it has none, and its rows are still needed."""

    def show(self, files: Sequence[FileDiff], remarks: Sequence[Remark] = ()) -> None:
        if files is not self.files:
            self.rows, self.cursor, self.shift = [], 0, 0
            numbers = (max(line.old, line.new) for file in files for line in file.lines)
            self._digits = len(str(max(numbers, default=0)))
            self.scroll_to_row(0)
            self.seek("")
        elif remarks == self._remarks:
            return
        self.files, self._remarks = files, remarks
        self._lay_out()

    @property
    def is_split(self) -> bool:
        return self._laid_out_at >= _SPLIT_FROM if self._split is None else self._split

    @property
    def file(self) -> FileDiff | None:
        return self.rows[self.cursor].file if self.rows else None

    @property
    def place(self) -> Place | None:
        """What a comment made at the cursor is about."""
        match self.rows[self.cursor] if self.rows else None:
            case Code(file, line):
                return Place.of(file.path, line)
            case Aside(remark=Remark(place)):
                return place
        return Place(self.file.path) if self.file else None

    def go_to_file(self, file: FileDiff) -> None:
        self.put_cursor(next((n for n, row in enumerate(self.rows) if row.file is file), self.cursor))
        self.scroll_to_row(self.cursor)

    def on_resize(self) -> None:
        if self.width not in (0, self._laid_out_at):
            self._lay_out()

    def _lay_out(self) -> None:
        here = next((row for row in self.rows[self.cursor :: -1] if not isinstance(row, Aside)), None)
        self._laid_out_at = self.width or self._laid_out_at
        self.rows = lay_out(self.files, self._remarks, self._laid_out_at, split=self.is_split)
        self.set_row_count(len(self.rows))
        self.put_cursor(next((n for n, row in enumerate(self.rows) if _is_same(row, here)), 0) if here else 0)

    def draw(self, row: int) -> Strip:
        match self.rows[row]:
            case Title(file):
                spans = [self.pointer(row), status_of(file), (file.path, "bold"), (" ", ""), *tally(file)]
                return self.paint(self.lit(spans, row), self.behind(row, "$band"))
            case Aside(_, spans):
                return self.paint([self.pointer(row), *self.lit(spans, row)], self.behind(row))
            case Code(file) as code:
                pen = Pen(self.lexer(file.path), self._digits, self.shift, self.behind(row))
                spans = (pen.side_by_side if self.is_split else pen.unified)(code, self.width - 1)
                return self.paint([self.pointer(row), *self.lit(spans, row)], self.behind(row))

    def code_in(self, rows: slice) -> Iterable[str]:
        return (line.text for row in self.rows[rows] if isinstance(row, Code) for line in (row.line, row.twin) if line)

    def excerpt_to_copy(self) -> str:
        """A file's path, a remark, or a line with those next to it that were added or removed with it."""
        match self.rows[self.cursor] if self.rows else None:
            case Code(file, line) if line.sign != " ":
                runs = (list(run) for _, run in groupby(file.lines, key=lambda each: each.sign))
                return "\n".join(each.text for each in next(run for run in runs if any(line is one for one in run)))
            case Code(_, line):
                return line.text
            case Aside(remark=Remark(place, _, text)):
                return f"{place}: {text}"
        return self.file.path if self.file else ""

    @property
    def reading_place(self) -> int:
        return self.cursor

    @property
    def place_count(self) -> int:
        return len(self.rows)

    def places_of(self, pattern: re.Pattern[str]) -> list[int]:
        return [number for number, row in enumerate(self.rows) if pattern.search(self._text_of(row))]

    def go_to_match(self, place: int, pattern: re.Pattern[str]) -> int:
        self.move(place - self.cursor)
        lines = (line.expandtabs(4) for line in self.code_in(slice(place, place + 1)))
        match = next(filter(None, map(pattern.search, lines)), None)
        room = self.width // (2 if self.is_split else 1) - 2 * self._digits - 6
        self.shift = max(0, match.start() - room // 3) if match and match.end() > room else 0
        return place

    def _text_of(self, row: Row) -> str:
        if isinstance(row, Code):
            return f"{row.twin.text}\n{row.line.text}" if row.twin and self.is_split else row.line.text
        return row.file.path if isinstance(row, Title) else "".join(text for text, _ in row.spans)

    @offer("split")
    def toggle_split(self) -> None:
        self._split = not self.is_split
        self._lay_out()

    @offer("next_file")
    def next_file(self) -> None:
        self._seek(1, lambda row: isinstance(row, Title))
        self.scroll_to_row(self.cursor)

    @offer("previous_file")
    def previous_file(self) -> None:
        self._seek(-1, lambda row: isinstance(row, Title))
        self.scroll_to_row(self.cursor)

    @offer("next_remark", unless=lambda view: "" if view._remarks else "There are no findings or comments here.")
    def next_remark(self) -> None:
        self._seek(1, lambda row: isinstance(row, Aside) and bool(row.remark) and not row.continued)

    def _seek(self, direction: int, wanted: Callable[[Row], bool]) -> None:
        """Goes round at the ends."""
        ahead = ((self.cursor + direction * step) % len(self.rows) for step in range(1, len(self.rows)))
        self.move(next((row for row in ahead if wanted(self.rows[row])), self.cursor) - self.cursor)


def _is_same(row: Row, other: Title | Code) -> bool:
    """Whether they show the same thing, in two layouts. Side by side, a removed line may be its twin's passenger."""
    if not isinstance(row, Code) or not isinstance(other, Code):
        return isinstance(row, Title) and isinstance(other, Title) and row.file is other.file
    return row.line is other.line or (row.twin is other.line and other.line.sign == "-")
