"""A stretch of one file, coloured, with its line numbers."""

from __future__ import annotations

import asyncio
from textwrap import dedent
from typing import TYPE_CHECKING, NamedTuple

from textual.strip import Strip

from aicode.widgets.ink import content, cut, flat, tail
from aicode.widgets.line_view import LineView
from aicode.widgets.offers import offer
from aicode.widgets.syntax import find_lexer, highlight

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_SHIFT = 16


class Excerpt(NamedTuple):
    path: str
    first: int
    text: str
    line: int
    """The one to point out."""


class SourceView(LineView):
    def __init__(self, *, id: str, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.excerpt: Excerpt | None = None
        self._lines: list[str] = []
        self._shift = 0
        self._lexers: dict[str, Lexer | None] = {}

    def show(self, excerpt: Excerpt | None) -> None:
        if excerpt == self.excerpt:
            return
        self.excerpt, self._shift = excerpt, 0
        self._lines = dedent(excerpt.text).split("\n") if excerpt and excerpt.text else []
        self.set_row_count(len(self._lines))
        self.on_resize()
        if excerpt and _kind(excerpt.path) not in self._lexers:
            self._lexers[_kind(excerpt.path)] = None
            self.run_worker(self._load_lexer(excerpt.path))

    async def _load_lexer(self, path: str) -> None:
        self._lexers[_kind(path)] = await asyncio.to_thread(find_lexer, path)
        self.refresh()

    def on_resize(self) -> None:
        place = f"{self.excerpt.path}:{self.excerpt.line}" if self.excerpt else ""
        self.border_subtitle = content([(tail(place, self.width - 4), "")])
        if self.excerpt:
            self.scroll_to_row(self.excerpt.line - self.excerpt.first - self.size.height // 2)

    def draw(self, row: int) -> Strip:
        assert self.excerpt
        path, first, _, line = self.excerpt
        end, digits = self._shift + self.width, len(str(first + self.row_count))
        spans = highlight(self._lexers[_kind(path)], flat(self._lines[row][: max(end, 1000)].expandtabs(4)))
        pointer, behind = ("▌", "$band") if first + row == line else (" ", "$background")
        gutter = f"{first + row:>{digits}}{'…' if self._shift else ' '}"
        return self.paint([(pointer, "$muted"), (gutter, "$muted"), *cut(spans, self._shift, end)], behind)

    @offer("right")
    def shift_right(self) -> None:
        shown = self._lines[self.scroll_offset.y :][: self.size.height]
        if any(len(line.expandtabs(4)) > self._shift + _SHIFT for line in shown):
            self._shift += _SHIFT
            self.refresh()

    @offer("left")
    def shift_left(self) -> None:
        self._shift = max(0, self._shift - _SHIFT)
        self.refresh()


def _kind(path: str) -> str:
    return path.rpartition(".")[2]
