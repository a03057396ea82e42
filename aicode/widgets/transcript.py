"""A page that grows. It follows its end until the reader moves away, and keeps only so much."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from textual import events
from textual.geometry import clamp
from textual.strip import Strip

from aicode.text import counted
from aicode.widgets.actions import key_of
from aicode.widgets.ink import Paragraph, Span
from aicode.widgets.offers import offer
from aicode.widgets.page import Page
from aicode.widgets.passage import passages
from aicode.widgets.script import Fold, Piece, Script

_FRAME_SECONDS = 0.125


class Transcript(Page):
    CAPACITY = 16_000_000

    def __init__(self, *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.following = True
        self.cursor = 0
        """A row. It shows only while the transcript has the focus."""
        self.wants_earlier = False
        """The reader went to the top or began a search, so whoever left out the beginning should `prepend` it."""
        self._script, self._earlier = Script(), Paragraph()
        self.lines = self._script.lines
        self._waiting: list[Piece] = []
        self._throttled = self._placing = self._is_trimmed = False

    def begin(self, earlier: Paragraph, *, cut: bool = False, markdown: bool = True) -> None:
        """Start afresh. `earlier` heads the page whenever its beginning is missing: at once if `cut`."""
        self._script, self._waiting, self._earlier = Script(markdown=markdown), [], earlier
        self.lines, self.following = self._script.lines, True
        self._throttled = self._is_trimmed = self.wants_earlier = False
        self._script.write([earlier] * cut)
        self.seek("")
        with self._keeping_place():
            self.measure(0)

    def write(self, pieces: Iterable[Piece]) -> None:
        """Paragraphs, tool calls, and fragments of text. They show at once after a pause, and in batches in a flood."""
        self._waiting += pieces
        if self._waiting and not self._throttled:
            self._flush()

    def prepend(self, earlier: Script) -> None:
        """Put in what `begin` left out."""
        if self._is_trimmed:
            return  # it would leave a gap that nothing marks
        at_top = self.has_focus and not self.cursor
        with self._keeping_place(len(earlier.lines) - 1):
            del self.lines[0]
            self._script.prepend(earlier)
            self.measure(0)
        if self.sought:
            self.seek(self.sought, self.found or self.top_line)
        elif at_top:
            self.move(-self.row_count)

    def _flush(self) -> None:
        pieces, self._waiting = self._waiting, []
        self._throttled = bool(pieces)
        if pieces:
            self.set_timer(_FRAME_SECONDS, self._flush)
            with self._keeping_place():
                self.measure(self._script.write(pieces))
            if self._script.weight > self.CAPACITY:
                self._trim()

    def _trim(self) -> None:
        top, here = self.top_line, self.line_at(self.cursor)
        dropped = self._script.drop_until(self.CAPACITY // 2) - 1
        self.lines[:0], self._is_trimmed, self.found = passages([self._earlier]), True, None
        self.measure(0)
        self._place(self.row_of(max(0, top - dropped)), self.row_of(max(0, here - dropped)))

    @contextmanager
    def _keeping_place(self, added: int = 0) -> Iterator[None]:
        """While lines change, or some are `added` at the top, the reader stays with the same ones."""
        lines = [(row, self.line_at(row)) for row in (self.scroll_offset.y, self.cursor)]
        places = [(line + added, row - self.row_of(line)) for row, line in lines]
        self._placing = True
        yield
        self.found = None if self.found is None else self.found + added
        self._place(*(min(self.row_of(line) + part, self.row_of(line + 1) - 1) for line, part in places))

    def _place(self, top: int, cursor: int) -> None:
        self._placing = True
        self.scroll_to_row(self.row_count if self.following else top)
        self.cursor = clamp(self.row_count if self.following else cursor, 0, max(0, self.row_count - 1))
        self._placing = False
        self.refresh()

    def rewrap(self) -> None:
        with self._keeping_place():
            super().rewrap()

    def move(self, rows: int) -> None:
        """A line at a time, the cursor moves within the view. Otherwise the view moves with it."""
        self._go(self.cursor + rows, self.scroll_offset.y + (0 if abs(rows) == 1 and self.has_focus else rows))

    def _go(self, row: int, top: int, *, may_follow: bool = True) -> None:
        row = clamp(row, 0, max(0, self.row_count - 1))
        self.following = may_follow and row >= self.row_count - 1
        self.wants_earlier |= not row
        self._place(clamp(top, row + 2 - self.size.height, row), row)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if not self._placing:  # the wheel, or the scroll bar
            top, self.following = round(new_value), new_value >= self.max_scroll_y
            self.cursor = self.row_count - 1 if self.following else clamp(self.cursor, top, top + self.size.height - 2)
            self.wants_earlier |= not top

    def on_blur(self) -> None:
        self.following |= self.scroll_y >= self.max_scroll_y and not self.sought

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        if offset.y == self.size.height - 1 and self.status():
            self.to_bottom()
        elif (row := offset.y + self.scroll_offset.y) < self.row_count:
            self._go(row, self.scroll_offset.y)
            if self._fold and self._script.extent(line := self.line_at(row)).start == line:
                self.toggle_fold()

    @property
    def _fold(self) -> Fold | None:
        """The one at the cursor, if it has anything to show."""
        fold = self._script.folds.get(self.lines[self.line_at(self.cursor)].block) if self.lines else None
        return fold if fold and fold.body else None

    @offer("mark", unless=lambda transcript: "" if transcript._fold else "Move to a tool call, marked ▸, to unfold it.")
    def toggle_fold(self) -> None:
        self._placing, self.found = True, None
        self.measure(head := self._script.toggle(self.line_at(self.cursor)))
        end = self.row_of(self._script.extent(head).stop)
        self._go(self.row_of(head), max(self.scroll_offset.y, end + 1 - self.size.height), may_follow=False)

    def draw(self, row: int) -> Strip:
        here = self.has_focus and row == self.cursor
        return self.paint([("▌" if here else " ", "$focus"), *self.spans_of(row)], "$band" if here else "$background")

    def status(self) -> list[Span]:
        below = self.row_count - self.scroll_offset.y - self.size.height
        if self.following or self.sought or below <= 0:
            return super().status()
        return [(f" ↓ {counted(below + 1, 'more line')}  ", "$muted"), (key_of("bottom"), "bold $focus"), (" End", "")]

    def hints(self) -> Mapping[str, str]:
        return {"mark": "Fold" if self._fold and self._fold.is_open else "Unfold", "search": "", "copy": ""}

    def excerpt_to_copy(self) -> str:
        """The block of code at the cursor, or else its tool call, or its message as it was written."""
        if not self.lines:
            return ""
        line = self.line_at(self.cursor)
        if fold := self._script.folds.get(self.lines[line].block):
            return "\n".join(filter(None, [fold.call.detail, fold.output]))
        lines = (self.lines[index] for index in self._script.extent(line))
        return "".join(each.original + "\n" * (not each.runs_on) for each in lines).strip("\n")

    def places_of(self, pattern: re.Pattern[str]) -> list[int]:
        self.wants_earlier = True
        folds = self._script.folds.items()
        hiding = {block for block, fold in folds if not fold.is_open and pattern.search(fold.body)}
        return [index for index, line in enumerate(self.lines) if line.block in hiding or pattern.search(line.text)]

    def go_to_match(self, place: int, pattern: re.Pattern[str]) -> int:
        fold = self._script.folds.get(self.lines[place].block)
        self._placing = True
        if fold and not fold.is_open and pattern.search(fold.body):
            self.measure(self._script.toggle(place))
            place = next((line for line in self._script.extent(place) if pattern.search(self.lines[line].text)), place)
        super().go_to_match(place, pattern)
        self._go(self.row_of_match(place, pattern), self.scroll_offset.y, may_follow=False)
        return place
