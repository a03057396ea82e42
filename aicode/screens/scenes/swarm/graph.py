"""The dependency graph: all of it as a list with rails, and the part around the selected task as a drawing."""

from collections.abc import Iterator, Sequence

from textual import events
from textual.strip import Strip

from aicode.screens.scenes.swarm.nodes import Node
from aicode.widgets.cursor_view import CursorView
from aicode.widgets.ink import TONES, Span, fit, width_of
from aicode.widgets.line_view import LineView
from aicode.widgets.offers import offer
from aicode.widgets.rails import Rails
from aicode.widgets.wiring import Card, Column, Pen

_SHARE = 3
"""The rails may take a third of the width."""


class Graph(CursorView):
    def __init__(self) -> None:
        super().__init__(id="tasks", classes="panel")
        self.nodes: list[Node] = []
        self._needs: dict[str, list[str]] = {}
        self._rails = Rails({})
        self._drawn: dict[int, tuple[object, Strip]] = {}
        self.following = True
        """The user has not chosen a task."""

    @property
    def current(self) -> Node | None:
        return self.nodes[self.cursor // 2] if self.nodes else None

    def needed_by(self, node: Node) -> list[Node]:
        return [other for other in self.nodes if other.name in node.needs]

    def needing(self, node: Node) -> list[Node]:
        return [other for other in self.nodes if node.name in other.needs]

    def show(self, nodes: Sequence[Node]) -> None:
        current, earlier, named = self.current, self.nodes, {node.name: node for node in nodes}
        if reshaped := (needs := {node.name: node.needs for node in nodes}) != self._needs:
            self._needs, self._rails = needs, Rails(needs)
        self.nodes = [named[name] for name in self._rails.order]
        if reshaped:
            self.set_row_count(2 * len(nodes))
            self.put_cursor(self.cursor)
            self.select(current.name if current else None)
        else:
            for place in (place for place, node in enumerate(self.nodes) if node != earlier[place]):
                self.refresh_lines(2 * place, 2)
        note = "only this task's links are drawn" if self._rails.width > self.width // _SHARE > 0 else None
        if note != self.border_subtitle:
            self.border_subtitle = note

    def select(self, name: str | None) -> None:
        self.put_cursor(next((2 * place for place, node in enumerate(self.nodes) if node.name == name), self.cursor))

    def put_cursor(self, row: int) -> None:
        if (row := max(0, min(row, self.row_count - 1)) // 2 * 2) != self.cursor:
            in_view = range(self.scroll_offset.y, min(self.scroll_offset.y + self.size.height, self.row_count))
            changed = {*self._relit(in_view, row), self.cursor + 1, row + 1}
            super().put_cursor(row)
            for each in changed:
                self.refresh_line(each)

    def _relit(self, rows: range, cursor: int) -> Iterator[int]:
        draw, room, blank = self._rails.draw, self.width // _SHARE, ("", "")
        return (row for row in rows if draw(row, blank, self.cursor // 2, room) != draw(row, blank, cursor // 2, room))

    def move(self, rows: int) -> None:
        self.following = False
        super().move(2 * rows if abs(rows) == 1 else rows)

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        if (offset := event.get_content_offset(self)) is not None and (
            row := offset.y + self.scroll_offset.y
        ) < self.row_count:
            self.move(row // 2 * 2 - self.cursor)

    @offer("left")
    def to_need(self) -> None:
        self._go_to(self.needed_by(self.current)[-1:] if self.current else [])

    @offer("right")
    def to_dependent(self) -> None:
        self._go_to(self.needing(self.current)[:1] if self.current else [])

    def _go_to(self, nodes: list[Node]) -> None:
        for node in nodes:
            self.move(2 * self.nodes.index(node) - self.cursor)

    def draw(self, row: int) -> Strip:
        node, top, width = self.nodes[row // 2], row // 2 * 2, self.width
        glyph = node.glyph, TONES[node.status.tone]
        left = [self.pointer(top), *self._rails.draw(row, glyph, self.cursor // 2, width // _SHARE), (" ", "")]
        key = left, node, width, self.behind(top), self.app.theme
        if row not in self._drawn or self._drawn[row][0] != key:  # scrolling asks for every row again
            self._drawn[row] = key, self.paint(_row(node, list(left), width, is_first=row == top), self.behind(top))
        return self._drawn[row][1]


def _row(node: Node, left: list[Span], width: int, *, is_first: bool) -> list[Span]:
    tone, status = node.status
    if is_first:
        left += [(node.label, "bold" if node.name else "bold italic")]
        right: list[Span] = [(f" {'' if status == 'waiting' and node.name else status}", TONES[tone])]
        room = width - width_of([*left, *right])
        abouts = (f"  {' · '.join(node.about[:count])}" for count in (2, 1))
        left.append((next((about for about in abouts if width_of([(about, "")]) <= room), ""), "$muted"))
    else:
        left.append((node.text, "$muted"))
        right = [(f" {node.cost}", "$muted")] if node.cost and width > 44 else []
    right = fit(right, min(width_of(right), width // 2))
    return [*fit(left, width - width_of(right)), *right]


class Neighbours(LineView, can_focus=False):
    """Every need of the selected task, and every task that needs it, whether or not it has a rail."""

    def __init__(self) -> None:
        super().__init__(id="neighbours", classes="panel")
        self.border_title = "What it needs, and what needs it"
        self._drawn: list[list[Span]] = []

    def show(self, graph: Graph) -> None:
        if not (node := graph.current) or self.width < 30:
            return
        pen, middle = Pen(self.size.height, (), is_active=False), min(30, self.width // 3)
        side = (self.width - middle - 1) // 2
        parts = (
            pen.column(self._column(graph.needed_by(node), outgoing=False), side),
            pen.box(Card(node.name, node.label, " · ".join(node.about), node.status.text), middle, has_cursor=False),
            pen.column(self._column(graph.needing(node), outgoing=True), side),
        )
        if (drawn := [[span for part in parts for span in part[y]] for y in range(pen.height)]) != self._drawn:
            self._drawn = drawn
            self.set_row_count(len(drawn))

    def _column(self, nodes: list[Node], *, outgoing: bool) -> Column:
        cards = [Card(it.name, f"{it.glyph} {it.label}", "", "") for it in nodes]
        if len(cards) > (room := self.size.height):
            cards[room - 1 :] = [Card("", f"and {len(cards) - room + 1} more", "", "")]
        return Column([("", card) for card in cards], outgoing, more_above=False, more_below=False, cursor=None)

    def draw(self, row: int) -> Strip:
        return self.paint(self._drawn[row])
