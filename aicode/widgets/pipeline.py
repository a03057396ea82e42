"""A workflow's or a run's steps, drawn as boxes in a row, or on one line where there is no room for boxes."""

from collections.abc import Sequence
from typing import NamedTuple

from aicode.engines.reports.lines import Tone
from aicode.widgets.ink import TONES, Span, fit, mark, width_of
from aicode.widgets.note import Note

_WIDEST, _MORE = 26, 5
Column = list[list[Span]]


class Box(NamedTuple):
    task: str
    agent: str
    fallback: str = ""
    tone: Tone | None = None
    """How it is going, in a run. `detail` for a step that has not begun."""
    spent: str = ""
    joint: str = "→"
    """What stands between it and the box before."""

    @property
    def title(self) -> list[Span]:
        if self.tone == "detail":
            return [("○ ", "$muted"), (self.task, "$muted")]
        return [*([mark(self.tone)] if self.tone else []), (self.task, "bold")]


class Pipeline(Note):
    _boxes: Sequence[Box] = ()
    _selected: int | None = None

    def show_steps(self, boxes: Sequence[Box], selected: int | None) -> None:
        self._boxes, self._selected = boxes, selected
        self.show(*draw(boxes, selected, self.content_size.width, framed=self.content_size.height != 1), layout=False)

    def on_resize(self) -> None:
        self.show_steps(self._boxes, self._selected)


def draw(boxes: Sequence[Box], selected: int | None, width: int, *, framed: bool = True) -> list[list[Span]]:
    """As many as fit, with the selected one among them, and a count of those to either side."""
    drawn = [_framed(box, is_selected=at == selected) if framed else [box.title] for at, box in enumerate(boxes)]
    rows, gap = (3, "") if framed else (1, " ")
    widths = [width_of(column[0]) + 1 + 2 * len(gap) for column in drawn]
    start, end = 0, len(boxes)
    while end - start > 1 and sum(widths[start:end]) + _MORE * (bool(start) + (end < len(boxes))) > width:
        start, end = (start, end - 1) if end - 1 > (selected or 0) else (start + 1, end)
    columns = [_beside(f"+{start} {boxes[start].joint}{gap}", rows)] if start else []
    for at in range(start, end):
        columns += [*([_beside(f"{gap}{boxes[at].joint}{gap}", rows)] if at > start else []), drawn[at]]
    columns += [_beside(f"{gap}{boxes[end].joint} +{len(boxes) - end}", rows)] if end < len(boxes) else []
    return [[span for column in columns for span in column[row]] for row in range(rows)]


def _beside(text: str, rows: int) -> Column:
    return [[(text if row == rows // 2 else " " * len(text), "$muted")] for row in range(rows)]


def _framed(box: Box, *, is_selected: bool) -> Column:
    is_live = box.tone in ("busy", "doubt", "bad")
    frame = TONES[box.tone] if box.tone and is_live else "$frame" if box.tone else "$focus" if is_selected else "$muted"
    marks = "┏━┓┃ ┃┗━┛" if is_selected and not box.tone else "╭─╮│ │╰─╯"
    footing = box.spent or (box.fallback and f"or {box.fallback}")
    labels = [box.title, [(box.agent, "$muted" if box.tone == "detail" else "")], [(footing, "$muted")]]
    width, rows = min(_WIDEST, max(map(width_of, labels)) + 2), []
    for at, label in enumerate(labels):
        left, fill, right = tuple(marks[at * 3 : at * 3 + 3])
        inside = [(" ", ""), *label, (" ", "")] if width_of(label) else []
        inside += [(fill * max(0, width - width_of(inside)), frame)]
        rows.append([(left, frame), *fit(inside, width), (right, frame)])
    return rows
