"""Wrapped text of any length. It keeps the source and where each line starts, and nothing styled."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

from rich.cells import cell_len
from textual.message import Message
from textual.strip import Strip

from aicode.widgets.ink import Paragraph, Span, accented, cut
from aicode.widgets.passage import Passage, passages
from aicode.widgets.reading import Searchable
from aicode.widgets.wrapping import stretches, wrap


class Page(Searchable):
    class Rewrapped(Message):
        pass

    def __init__(self, paragraphs: Sequence[Paragraph] = (), *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._shown = paragraphs
        self.lines = list(passages(paragraphs))
        self._starts = [0]
        """The first row of each line that has been measured, and the row after the last."""
        self._wrapped_at = 0

    def show(self, paragraphs: Sequence[Paragraph]) -> None:
        if paragraphs != self._shown:
            self._shown, self.lines = paragraphs, list(passages(paragraphs))
            self.measure(0)

    def measure(self, first: int) -> None:
        """Take in the lines from `first` on, which are new or have changed."""
        del self._starts[first + 1 :]
        if self._wrapped_at:
            for line in self.lines[len(self._starts) - 1 :]:
                shown, room = _fitting(line, self._wrapped_at)
                fits = len(shown.text) <= room and shown.text.isascii()
                self._starts.append(self._starts[-1] + (1 if fits else len(wrap(shown.text, room))))
        self.set_row_count(self._starts[-1])

    @property
    def top_line(self) -> int:
        return self.line_at(self.scroll_offset.y)

    def line_at(self, row: int) -> int:
        return max(0, min(bisect_right(self._starts, row), len(self.lines)) - 1)

    def row_of(self, line: int) -> int:
        return self._starts[min(line, len(self._starts) - 1)]

    def on_resize(self) -> None:
        self.rewrap()
        self.post_message(self.Rewrapped())

    def rewrap(self) -> None:
        if self.width and self.width != self._wrapped_at:
            top, self._wrapped_at = self.top_line, self.width
            self.measure(0)
            self.scroll_to_row(self.row_of(top))

    def draw(self, row: int) -> Strip:
        return self.paint([(" ", ""), *self.spans_of(row)])

    def spans_of(self, row: int) -> list[Span]:
        index = self.line_at(row)
        (line, room), part = _fitting(self.lines[index], self._wrapped_at), row - self._starts[index]
        spans = self.lit(accented(self.coloured(line), line.accents), index)
        return [line.hanging if part else line.mark, *cut(spans, *_stretches(line.text, room)[part])]

    def excerpt_to_copy(self) -> str:
        return "\n".join(mark[0] + text for text, _, mark in self._shown)

    @property
    def reading_place(self) -> int:
        return self.top_line

    @property
    def place_count(self) -> int:
        return len(self.lines)

    def places_of(self, pattern: re.Pattern[str]) -> list[int]:
        return [index for index, line in enumerate(self.lines) if pattern.search(line.text)]

    def go_to_match(self, place: int, pattern: re.Pattern[str]) -> int:
        row = self.row_of_match(place, pattern)
        if not 0 <= row - self.scroll_offset.y < self.size.height - 1:
            self.scroll_to_row(row - self.size.height // 2)
        return place

    def row_of_match(self, place: int, pattern: re.Pattern[str]) -> int:
        line, room = _fitting(self.lines[place], self._wrapped_at)
        at = found.start() if (found := pattern.search(line.text)) else 0
        return self.row_of(place) + sum(start <= at for start, _ in _stretches(line.text, room)) - 1


def _fitting(line: Passage, width: int) -> tuple[Passage, int]:
    """The form of the line for this width, and the room that its text has."""
    room = width - 2 - (cell_len(line.mark[0]) if line.mark[0] else 0)
    return line.cramped if line.cramped and cell_len(line.text) > room else line, room


_stretches = lru_cache(256)(stretches)
