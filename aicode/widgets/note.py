"""A few lines that take only the room they need."""

from textual.content import Content
from textual.widgets import Static

from aicode.widgets.ink import Span, content


class Note(Static):
    _lines: list[list[Span]] | None = None

    def show(self, *lines: list[Span], layout: bool = True) -> None:
        """Without `layout`, its size stays as it is, and nothing else is drawn again."""
        if list(lines) != self._lines:
            self._lines = list(lines)
            self.update(Content("\n").join(map(content, lines)), layout=layout)
