"""A column for each candidate, and a row for each thing that they are compared by."""

import sys

from textual import events
from textual.geometry import clamp
from textual.message import Message
from textual.strip import Strip

from aicode.screens.scenes.race.rows import Row
from aicode.widgets.ink import fit, tail, width_of
from aicode.widgets.line_view import LineView
from aicode.widgets.offers import offer

_NARROWEST, _WIDEST = 11, 34


class Matrix(LineView):
    """The first row stays in view, and so does the selected column."""

    class Moved(Message):
        pass

    class Scrolled(Message):
        """It has nothing to scroll itself."""

        def __init__(self, rows: int) -> None:
            super().__init__()
            self.rows = rows

    def __init__(self) -> None:
        super().__init__(id="matrix", classes="panel")
        self._rows: list[Row] = []
        self.lanes: list[str] = []
        self.selected = ""

    def show(self, rows: list[Row]) -> None:
        earlier, self._rows, self.lanes = self._rows, rows, list(rows[0].cells) if rows else []
        if [row.label for row in rows] != [row.label for row in earlier]:
            self.set_row_count(len(rows))
        else:
            for row in (row for row in range(len(rows)) if rows[row] != earlier[row]):
                self.refresh_line(row or self.scroll_offset.y)

    def select(self, lane: str) -> None:
        if lane != self.selected:
            self.selected = lane
            self.refresh()

    def move(self, rows: int) -> None:
        if self.max_scroll_y:
            super().move(rows)
        else:
            self.post_message(self.Scrolled(rows))

    @offer("top")
    def to_top(self) -> None:
        self.move(-sys.maxsize)

    @offer("bottom")
    def to_bottom(self) -> None:
        self.move(sys.maxsize)

    def _columns(self) -> tuple[int, int, list[str]]:
        """The width of the labels, that of a column, and the lanes that there is room for."""
        wanted = max(width_of([(row.label, "")]) for row in self._rows) + 3
        labels = min(wanted, max(self.width * 2 // 5, self.width - 20 * len(self.lanes)))
        width = clamp((self.width - labels) // len(self.lanes), _NARROWEST, _WIDEST)
        count = max(1, (self.width - labels) // width)
        page = self.lanes.index(self.selected) // count if self.selected in self.lanes else 0
        start = max(0, min(page * count, len(self.lanes) - count))
        return labels, width, self.lanes[start : start + count]

    def draw(self, row: int) -> Strip:
        (labels, width, lanes), is_head = self._columns(), row == self.scroll_offset.y
        label, cells = self._rows[0 if is_head else row]
        if is_head and len(lanes) < len(self.lanes):
            label = f"{lanes[0]}–{lanes[-1]} of {len(self.lanes)}"
        spans = fit([(f" {tail(label, labels - 2)}", "$muted")], labels)
        for lane in lanes:
            chosen = lane == self.selected
            fill = ("on $cursor" if self.has_focus else "on $band") if chosen else ""
            cell = [("▌" if chosen and is_head else " ", "$focus"), *cells.get(lane, [])]
            if label == "Now" and width_of(cell) >= width:  # a step's clock, without its name
                cell[-1] = cell[-1][0].rpartition(" ")[2], cell[-1][1]
            spans += fit([(text, f"{style} {fill}") for text, style in cell], width, fill)
        return self.paint(spans)

    def on_click(self, event: events.Click) -> None:
        if self.lanes and (offset := event.get_content_offset(self)) is not None:
            labels, width, lanes = self._columns()
            if 0 <= (column := (offset.x - labels) // width) < len(lanes):
                self.select(lanes[column])
                self.post_message(self.Moved())
