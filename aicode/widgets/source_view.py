"""A stretch of one file, coloured, with its line numbers."""

from collections.abc import Iterable, Sequence
from pathlib import PurePath
from textwrap import dedent
from typing import NamedTuple

from textual.strip import Strip

from aicode.widgets.code_view import CodeView
from aicode.widgets.ink import content, cut, flat, tail
from aicode.widgets.syntax import highlight


class Excerpt(NamedTuple):
    path: str
    first: int
    text: str
    line: int
    """The one to point out."""


class SourceView(CodeView):
    excerpt: Excerpt | None = None
    _lines: Sequence[str] = ()

    def show(self, excerpt: Excerpt | None) -> None:
        if excerpt != self.excerpt:
            self.excerpt, self.shift = excerpt, 0
            self._lines = dedent(excerpt.text).split("\n") if excerpt and excerpt.text else []
            self.set_row_count(len(self._lines))
            self.on_resize()

    def on_resize(self) -> None:
        place = f"{self.excerpt.path}:{self.excerpt.line}" if self.excerpt else ""
        self.border_subtitle = content([(tail(place, self.width - 4), "")])
        if self.excerpt:
            self.scroll_to_row(self.excerpt.line - self.excerpt.first - self.size.height // 2)

    def code_in(self, rows: slice) -> Iterable[str]:
        return self._lines[rows]

    def excerpt_to_copy(self) -> str:
        return "\n".join(self._lines)

    def draw(self, row: int) -> Strip:
        assert self.excerpt
        path, first, _, line = self.excerpt
        end, digits = self.shift + self.width, len(str(first + self.row_count))
        lexer = self.lexer(f"any{PurePath(path).suffix}")  # by its ending, or each new file would start out plain
        spans = highlight(lexer, flat(self._lines[row][: max(end, 1000)].expandtabs(4)))
        pointer, behind = ("▌", "$band") if first + row == line else (" ", "$background")
        gutter = f"{pointer}{first + row:>{digits}}{'…' if self.shift else ' '}"
        return self.paint([(gutter, "$muted"), *cut(spans, self.shift, end)], behind)
