"""Draws a node as a box, and a column of its neighbours with the wires that join them to it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from aicode.widgets.ink import Span, fit, flat, tail, width_of
from aicode.widgets.wrapping import wrap

_ROOMY = 40
_PLAIN = "$muted", ""
_JOINTS = {  # by whether the trunk goes on up and down: on the left, on the right, and level with the box
    (False, False): "───",
    (False, True): "╮╭┬",
    (True, False): "╯╰┴",
    (True, True): "┤├┼",
}


class Card(NamedTuple):
    key: str
    name: str
    kind: str
    place: str


class Column(NamedTuple):
    """The neighbours on one side that are in view, each with the kind of its edge."""

    rows: Sequence[tuple[str, Card]]
    outgoing: bool
    more_above: bool
    more_below: bool
    cursor: int | None


class Pen(NamedTuple):
    height: int
    marked: Collection[str]
    is_active: bool

    @property
    def cursor_styles(self) -> tuple[str, str]:
        """Of the lines at the cursor, and of its text."""
        return ("$focus", "on $cursor") if self.is_active else ("$muted", "on $band")

    @property
    def middle(self) -> int:
        return (self.height - 1) // 2

    def top_of(self, rows: int) -> int:
        """Where so many rows begin, if they are to be level with the middle."""
        return self.middle - (rows - 1) // 2

    def box(self, card: Card, width: int, *, has_cursor: bool) -> list[list[Span]]:
        inner, (edge, fill) = width - 4, self.cursor_styles if has_cursor else _PLAIN
        name = self._mark(card) + flat(card.name)
        parts = [name] if width_of([(name, "")]) <= inner else name.replace(".", "\n.").replace("/", "/\n").split("\n")
        names = [row for part in parts for row in wrap(part, inner)][-max(1, min(4, self.height - 4)) :]
        lines = [*((row, "bold") for row in names), *((text, "$muted") for text in (card.kind, card.place) if text)]
        top, side, bottom = ("┏━┓", "┃", "┗━┛") if has_cursor else ("╭─╮", "│", "╰─╯")
        body = [fit([(f" {tail(text, inner)}", f"{style} {fill}")], width - 2, fill) for text, style in lines]
        lid, floor = ([(ends[0] + ends[1] * (width - 2) + ends[2], edge)] for ends in (top, bottom))
        return self._centred([lid, *([(side, edge), *row, (side, edge)] for row in body), floor], width)

    def column(self, column: Column, width: int) -> list[list[Span]]:
        return self._centred([self._row(column, row, width) for row in range(len(column.rows))], width)

    def _row(self, column: Column, row: int, width: int) -> list[Span]:
        (kind, card), chosen = column.rows[row], row == column.cursor
        is_level = self.top_of(len(column.rows)) + row == self.middle
        trunk = row > 0 or column.more_above, row < len(column.rows) - 1 or column.more_below
        joint = _JOINTS[trunk][2 if is_level else column.outgoing]
        wire, fill = self.cursor_styles if chosen else _PLAIN
        if width >= _ROOMY:
            label = f"─{kind:─<{max(len(kind) for kind, _ in column.rows)}}─"
        else:  # names need the room, so a run of edges of one kind is labelled once
            label = "" if row and column.rows[row - 1][0] == kind else kind
        room = width - len(label) - (4 if column.outgoing else 5)
        name: list[Span] = [("▌" if chosen else " ", f"{wire} {fill}")]
        name += [(mark := self._mark(card), f"$focus {fill}"), (tail(card.name, room - len(mark)), fill)]
        if width >= _ROOMY and card.place and width_of([*name, (card.place, "")]) < room:
            name.append((f"  {card.place}", f"$muted {fill}"))
        if column.outgoing:
            return [("─" if is_level else " ", "$muted"), (joint, "$muted"), (f"{label}▶", wire), *name]
        lead = " " + "─" * (room + 1 - width_of(name))
        return [*name, (f"{lead}{label}─", wire), (joint, "$muted"), ("▶" if is_level else " ", "$muted")]

    def _mark(self, card: Card) -> str:
        return "■ " if card.key in self.marked else ""

    def _centred(self, rows: list[list[Span]], width: int) -> list[list[Span]]:
        top = self.top_of(len(rows))
        return [fit(rows[y - top] if 0 <= y - top < len(rows) else [], width) for y in range(self.height)]
