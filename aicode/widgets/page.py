"""Wrapped text of any length. It keeps the source and where each line starts, and nothing styled."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from textual.message import Message
from textual.strip import Strip

from aicode.text import plain
from aicode.widgets.ink import Paragraph, flat
from aicode.widgets.line_view import LineView
from aicode.widgets.wrapping import wrap

_LONGEST_LINE = 4000


class Page(LineView):
    class Rewrapped(Message):
        pass

    def __init__(self, paragraphs: Sequence[Paragraph] = (), *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._shown = paragraphs
        self.lines = list(lines_of(paragraphs))
        self._starts = [0]
        """The first row of each line that has been measured, and the row after the last."""
        self._wrapped_at = 0

    def show(self, paragraphs: Sequence[Paragraph]) -> None:
        if paragraphs != self._shown:
            self._shown, self.lines = paragraphs, list(lines_of(paragraphs))
            self.measure(0)

    def measure(self, first: int) -> None:
        """Take in the lines from `first` on, which are new or have changed."""
        del self._starts[first + 1 :]
        if self._wrapped_at:
            for line in self.lines[len(self._starts) - 1 :]:
                self._starts.append(self._starts[-1] + len(_rows(line, self._wrapped_at)))
        self.set_row_count(self._starts[-1])

    @property
    def top_line(self) -> int:
        return bisect_right(self._starts, self.scroll_offset.y) - 1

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
        index = bisect_right(self._starts, row) - 1
        line, part = self.lines[index], row - self._starts[index]
        mark = (" " * len(line.mark[0]), "") if part else line.mark
        return self.paint([(" ", ""), mark, (_cached_rows(line, self._wrapped_at)[part], line.style)])


def lines_of(paragraphs: Iterable[Paragraph]) -> Iterator[Paragraph]:
    for text, style, mark in paragraphs:
        for line in text.split("\n"):
            for start in range(0, len(line) or 1, _LONGEST_LINE):
                yield Paragraph(line[start : start + _LONGEST_LINE], style, mark)
                mark = (" " * len(mark[0]), "") if mark[0] else mark


def _rows(line: Paragraph, width: int) -> list[str]:
    text = line.text if line.text.isprintable() else flat(plain(line.text).expandtabs(4))
    return wrap(text, width - 2 - len(line.mark[0]))


_cached_rows = lru_cache(256)(_rows)
