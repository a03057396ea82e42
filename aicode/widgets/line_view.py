"""The base of every panel: it knows how many rows it has, and styles only those that are on screen."""

from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from aicode.widgets.ink import Span, fit, strip
from aicode.widgets.offers import offer
from aicode.widgets.wrapping import wrap


class LineView(ScrollView, can_focus=True, inherit_bindings=False):
    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.row_count = 0
        self._when_empty = ""

    def draw(self, row: int) -> Strip:
        raise NotImplementedError

    @property
    def width(self) -> int:
        return self.scrollable_content_region.width

    def paint(self, spans: list[Span], behind: str = "$background") -> Strip:
        return strip(fit(spans, self.width), self.app.theme, behind)

    def when_empty(self, text: str) -> None:
        """What to say while there are no rows."""
        if text != self._when_empty:
            self._when_empty = text
            self.refresh()

    @property
    def spare_rows(self) -> int:
        """How far it can scroll past its end."""
        return 0

    def set_row_count(self, count: int) -> None:
        self.row_count, self.virtual_size = count, Size(0, count + self.spare_rows)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        if (row := y + self.scroll_offset.y) < self.row_count:
            return self.draw(row)
        hint = [] if self.row_count else wrap(self._when_empty, self.width - 2)
        return self.paint([(f" {text}", "$muted") for text in hint[y : y + 1]])

    def scroll_to_row(self, row: float) -> None:
        self.scroll_to(y=row, animate=False, force=True)

    def move(self, rows: int) -> None:
        self.scroll_to_row(self.scroll_y + rows)

    @offer("down")
    def line_down(self) -> None:
        self.move(1)

    @offer("up")
    def line_up(self) -> None:
        self.move(-1)

    @offer("page_down")
    def screen_down(self) -> None:
        self.move(self.size.height - 1)

    @offer("page_up")
    def screen_up(self) -> None:
        self.move(1 - self.size.height)

    @offer("top")
    def to_top(self) -> None:
        self.move(-self.row_count)

    @offer("bottom")
    def to_bottom(self) -> None:
        self.move(self.row_count)
