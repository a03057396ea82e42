"""A few lines that take only the room they need."""

from textual.content import Content
from textual.widgets import Static

from aicode.widgets.ink import Span, content


class Note(Static):
    _lines: list[list[Span]] | None = None

    def show(self, *lines: list[Span]) -> None:
        if list(lines) != self._lines:
            self._lines = list(lines)
            self.update(Content("\n").join(map(content, lines)))
