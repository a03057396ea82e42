"""The graph panel: one node in the middle, what points to it on the left, and what it points to on the right."""

from collections.abc import Callable, Collection
from functools import partial

from textual import events
from textual.geometry import Region, clamp
from textual.message import Message
from textual.strip import Strip

from aicode.context.code.model import Link, Node, Page
from aicode.screens.explorer.code import card
from aicode.screens.explorer.trail import Side, Stop
from aicode.widgets.actions import key_of
from aicode.widgets.ink import Span, fit
from aicode.widgets.line_view import LineView
from aicode.widgets.offers import offer
from aicode.widgets.wiring import Pen

_ALL = 1 << 30


class Neighbours(LineView):
    def __init__(self, read: Callable[[Node, bool, int], Page], walk: Callable[[Stop], None]) -> None:
        """`read` takes a node, whether its outgoing edges are wanted, and how many."""
        super().__init__(id="graph", classes="panel")
        self.border_title, self._read, self._walk = "1 Graph", read, walk
        self.stop: Stop | None = None
        self.marked: Collection[str] = ()
        self._sides: dict[int, Side] = {}
        self._rows: list[list[Span]] = []

    class Moved(Message):
        """The cursor is on something else."""

    @property
    def link(self) -> Link | None:
        return self._sides[self.stop.at].current if self.stop and self.stop.at else None

    @property
    def node(self) -> Node | None:
        """The one at the cursor."""
        return self.link.node if self.link else self.stop.node if self.stop else None

    def show(self, stop: Stop | None) -> None:
        if stop:
            self._sides = {at: Side(partial(self._read, stop.node, at > 0), outgoing=at > 0) for at in stop.rows}
            for at, side in self._sides.items():
                side.move(stop.rows[at])
            stop.at = stop.at if stop.at and self._sides[stop.at].total else 0
        self.stop = stop
        self._changed()

    def move(self, rows: int) -> None:
        if not (stop := self.stop):
            return
        if stop.at:
            self._sides[stop.at].move(rows)
            stop.rows[stop.at] = self._sides[stop.at].cursor
        else:
            stop.at = next((at for at in (1, -1) if self._sides[at].total), 0)
        self._changed()

    @offer("top")
    def to_top(self) -> None:
        self.move(-_ALL)

    @offer("bottom")
    def to_bottom(self) -> None:
        self.move(_ALL)

    @offer("right")
    def go_right(self, way: int = 1) -> None:
        if (stop := self.stop) and stop.at == way:
            self.go_in()
        elif stop and (stop.at or self._sides[way].total):
            stop.at += way
            self._changed()

    @offer("left")
    def go_left(self) -> None:
        self.go_right(-1)

    def _no_link(self) -> str:
        return "" if self.link else f"Move to a neighbour first, with {key_of('left')} or {key_of('right')}."

    @offer("enter", unless=_no_link)
    def go_in(self) -> None:
        assert self.stop and self.link
        self._walk(Stop(self.link.node, self.stop.at))

    def on_click(self, event: events.Click) -> None:
        """A click puts the cursor on a neighbour, and another goes to it."""
        if not (stop := self.stop) or (offset := event.get_content_offset(self)) is None:
            return
        if not (at := self._side_at(offset.x)):
            stop.at = 0
            self._changed()
            return
        pen, side = self._pen, self._sides[at]
        shown = side.in_view(pen.height)
        if (row := shown.start + offset.y - 1 - pen.top_of(len(shown))) not in shown:
            return
        if (at, row) == (stop.at, side.cursor):
            self.go_in()
        else:
            stop.at = at
            self.move(row - side.cursor)

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self._wheel(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self._wheel(event, -1)

    def _wheel(self, event: events.MouseEvent, rows: int) -> None:
        """The wheel moves the cursor on the side that is under the pointer."""
        event.stop().prevent_default()
        offset = event.get_content_offset(self)
        if self.stop and offset is not None and (at := self._side_at(offset.x)) and self._sides[at].total:
            self.focus()
            self.stop.at = at
            self.move(rows)

    def _side_at(self, x: int) -> int:
        box, width = self._widths
        return -1 if x < width else 0 if x < width + box else 1

    @property
    def _widths(self) -> tuple[int, int]:
        """Of the box, and of each side."""
        box = clamp(self.width // 4, 8, 30)
        return box, (self.width - box) // 2

    @property
    def _pen(self) -> Pen:
        return Pen(max(1, self.size.height - 1), self.marked, self.has_focus)

    def _changed(self) -> None:
        self.refresh()
        self.post_message(self.Moved())

    def render_lines(self, crop: Region) -> list[Strip]:
        self._rows = self._lay_out(self.stop) if self.stop else []
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self.paint(self._rows[y]) if y < len(self._rows) else super().render_line(y)

    def _lay_out(self, stop: Stop) -> list[list[Span]]:
        pen, (box, width) = self._pen, self._widths
        left, right = (
            pen.column(s.column(pen.height, has_cursor=at == stop.at), width) for at, s in self._sides.items()
        )
        middle = pen.box(card(stop.node), box, has_cursor=not stop.at)
        heads = [*fit([self._count(stop, -1, " Pointing to it")], width + box), self._count(stop, 1, " It points to")]
        return [heads, *([*a, *b, *c] for a, b, c in zip(left, middle, right, strict=True))]

    def _count(self, stop: Stop, at: int, title: str) -> Span:
        side = self._sides[at]
        place = f"{side.cursor + 1:,}/" if stop.at == at else ""
        return f"{title}: {place}{side.total:,}" if side.total else f"{title}: none found", "$muted"
