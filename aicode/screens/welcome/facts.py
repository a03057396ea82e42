"""A page that is scrolled from the list under it, and says how much of it is still to read."""

from textual.message import Message

from aicode.widgets.ink import content
from aicode.widgets.page import Page


class Facts(Page, can_focus=False):
    class Scrolled(Message):
        pass

    def __init__(self, title: str) -> None:
        super().__init__(id="facts", classes="panel")
        self.border_title = content([(title, "")])

    @property
    def rows_below(self) -> int:
        return max(0, self.row_count - self.size.height - self.scroll_offset.y)

    def set_row_count(self, count: int) -> None:
        super().set_row_count(count)
        self._say_what_is_below()

    def on_resize(self) -> None:
        self._say_what_is_below()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._say_what_is_below()

    def _say_what_is_below(self) -> None:
        self.border_subtitle = content([(f"↓ {self.rows_below} more to read", "bold $doubt")] * bool(self.rows_below))
        self.post_message(self.Scrolled())
