"""A page that grows. It follows its end until the reader scrolls away, and keeps only so much."""

from collections.abc import Iterable

from aicode.widgets.ink import Paragraph
from aicode.widgets.page import Page, lines_of

_FRAME_SECONDS = 0.125
_LINE_COST = 40
"""What a line weighs beyond its characters, so that empty ones count too."""


class Transcript(Page):
    CAPACITY = 12_000_000

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.following = True
        self._waiting: list[Paragraph | str] = []
        self._throttled = False
        self._open = False
        """The last line is streamed text that more may join."""
        self._weight = 0
        self._earlier = Paragraph()

    def begin(self, earlier: Paragraph, *, cut: bool = False) -> None:
        """Start afresh. `earlier` heads the page whenever its beginning is missing: at once if `cut`."""
        self.lines, self._waiting, self._earlier = [earlier] if cut else [], [], earlier
        self._open, self._weight, self._throttled = False, 0, False
        self.measure(0)
        self.scroll_to_row(0)
        self.following = True

    def write(self, pieces: Iterable[Paragraph | str]) -> None:
        """Paragraphs, and fragments of streamed text. They show at once after a pause, and in batches in a flood."""
        self._waiting += pieces
        if self._waiting and not self._throttled:
            self._flush()

    def _flush(self) -> None:
        pieces, self._waiting = self._waiting, []
        self._throttled = bool(pieces)
        if pieces:
            self.set_timer(_FRAME_SECONDS, self._flush)
            first = max(0, len(self.lines) - 1)
            for piece in pieces:
                self._append(piece)
            self.measure(first)
            self._trim()
            self._follow()

    def _append(self, piece: Paragraph | str) -> None:
        count = len(self.lines)
        self._weight += len(piece if isinstance(piece, str) else piece.text)
        if isinstance(piece, str):
            text = (self.lines.pop().text if self._open else "") + piece
            self._open, piece = not text.endswith("\n"), Paragraph(text.removesuffix("\n"))
        else:
            self._open = False
        self.lines += lines_of([piece])
        self._weight += _LINE_COST * (len(self.lines) - count)

    def _trim(self) -> None:
        if self._weight <= self.CAPACITY:
            return
        dropped, top = 0, self.top_line
        while self._weight > self.CAPACITY // 2 and dropped < len(self.lines) - 1:
            self._weight -= len(self.lines[dropped].text) + _LINE_COST
            dropped += 1
        following, self.lines[:dropped] = self.following, [self._earlier]
        self.measure(0)
        self.scroll_to_row(self.row_of(max(0, top - dropped + 1)))
        self.following = following

    def _follow(self) -> None:
        if self.following:
            self.scroll_to_row(self.row_count)

    def rewrap(self) -> None:
        following = self.following
        super().rewrap()
        self.following = following
        self._follow()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.following = new_value >= self.max_scroll_y
