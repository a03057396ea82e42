"""A workflow's steps, drawn as boxes in a row."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

from aicode.widgets.ink import Span, fit, flat
from aicode.widgets.note import Note

_WIDEST, _MORE = 24, 4


class Box(NamedTuple):
    task: str
    agent: str
    fallback: str = ""

    @property
    def width(self) -> int:
        """Inside its frame."""
        return min(_WIDEST, max(cell_len(flat(text)) for text in (self.task, self.agent, self.footing)) + 2)

    @property
    def footing(self) -> str:
        return self.fallback and f"or {self.fallback}"


class Pipeline(Note):
    _boxes: Sequence[Box] = ()
    _selected: int | None = None

    def show_steps(self, boxes: Sequence[Box], selected: int | None) -> None:
        self._boxes, self._selected = boxes, selected
        self.show(*draw(boxes, selected, self.content_size.width))

    def on_resize(self) -> None:
        self.show_steps(self._boxes, self._selected)


def draw(boxes: Sequence[Box], selected: int | None, width: int) -> list[list[Span]]:
    """As many as fit, with the selected one among them, and a count of those to either side."""
    start, end = 0, len(boxes)
    while end - start > 1 and _width(boxes, start, end) > width:
        start, end = (start, end - 1) if end - 1 > (selected or 0) else (start + 1, end)
    columns = [_beside(f"+{start}".ljust(_MORE - 1) + "→")] if start else []
    for index in range(start, end):
        columns += [*([_beside("→")] if index > start else []), _drawn(boxes[index], is_selected=index == selected)]
    columns += [_beside(f"→ +{len(boxes) - end}")] if end < len(boxes) else []
    return [[span for column in columns for span in column[row]] for row in range(3)]


def _width(boxes: Sequence[Box], start: int, end: int) -> int:
    return sum(box.width + 3 for box in boxes[start:end]) + _MORE * (bool(start) + (end < len(boxes)))


def _beside(text: str) -> list[list[Span]]:
    return [[(" " * len(text), "")], [(text, "$muted")], [(" " * len(text), "")]]


def _drawn(box: Box, *, is_selected: bool) -> list[list[Span]]:
    frame, marks = ("$focus", "┏━┓┃ ┃┗━┛") if is_selected else ("$muted", "╭─╮│ │╰─╯")
    rows = []
    for at, (text, style) in enumerate([(box.task, "bold"), (box.agent, ""), (box.footing, "$muted")]):
        left, fill, right = tuple(marks[at * 3 : at * 3 + 3])
        label = text and f" {flat(text)} "
        inside = [(label, style), (fill * max(0, box.width - cell_len(label)), frame)]
        rows.append([(left, frame), *fit(inside, box.width), (right, frame)])
    return rows
