"""What panels of code share: long lines that scroll sideways."""

from collections.abc import Iterable

from textual import events

from aicode.widgets.offers import offer
from aicode.widgets.reading import Readable

_SHIFT = 16


class CodeView(Readable):
    shift = 0
    """How many characters have been scrolled out at the left."""

    def code_in(self, rows: slice) -> Iterable[str]:
        raise NotImplementedError

    def on_mouse_scroll_right(self, _: events.MouseScrollRight) -> None:
        self.shift_right()

    def on_mouse_scroll_left(self, _: events.MouseScrollLeft) -> None:
        self.shift_left()

    @offer("right")
    def shift_right(self) -> None:
        shown = self.code_in(slice(self.scroll_offset.y, self.scroll_offset.y + self.size.height))
        if any(len(line.expandtabs(4)) > self.shift + _SHIFT for line in shown):
            self.shift += _SHIFT
            self.refresh()

    @offer("left")
    def shift_left(self) -> None:
        self.shift = max(0, self.shift - _SHIFT)
        self.refresh()
