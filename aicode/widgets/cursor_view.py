"""Rows with a cursor on one of them."""

from textual import events
from textual.geometry import clamp
from textual.message import Message

from aicode.widgets.ink import Span
from aicode.widgets.line_view import LineView

_MARGIN = 2


class CursorView(LineView):
    class Moved(Message):
        """The user moved the cursor."""

        def __init__(self, view: "CursorView") -> None:
            super().__init__()
            self.view = view

        @property
        def control(self) -> "CursorView":
            return self.view

    cursor = 0

    def pointer(self, row: int) -> Span:
        """The first cell of a row, which shows the cursor even without colour."""
        return "▌" if row == self.cursor else " ", "$focus" if self.is_active else "$muted"

    def behind(self, row: int, otherwise: str = "$background") -> str:
        return otherwise if row != self.cursor else "$cursor" if self.is_active else "$band"

    @property
    def is_active(self) -> bool:
        return self.has_focus or not self.can_focus

    def put_cursor(self, row: int) -> None:
        if (row := clamp(row, 0, max(0, self.row_count - 1))) != self.cursor:
            self.refresh_line(self.cursor)
            self.refresh_line(row)
            self.cursor = row
            self.reveal_cursor()

    def reveal_cursor(self) -> None:
        if height := self.size.height:
            margin = min(_MARGIN, (height - 1) // 2)
            self.scroll_to_row(clamp(self.scroll_y, self.cursor + margin + 1 - height, self.cursor - margin))

    def move(self, rows: int) -> None:
        self.put_cursor(self.cursor + rows)
        self.post_message(self.Moved(self))

    def on_click(self, event: events.Click) -> None:
        """A second click goes in."""
        offset = event.get_content_offset(self)
        if offset is not None and (row := offset.y + self.scroll_offset.y) < self.row_count:
            if event.chain == 2 and row == self.cursor:
                self.call_later(self.run_action, "screen.perform('enter')")
            else:
                self.move(row - self.cursor)

    def on_resize(self) -> None:
        self.reveal_cursor()
