"""Draws a dependency graph down the side of a list, two rows a node: what it needs comes in on the first, and what
needs it goes out on the second. Nodes that the same others need share a rail, so a wide fan costs one column.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from aicode.widgets.ink import Span

_PLAIN, _LIT = "$muted", "bold $focus"


@dataclass
class _Rail:
    column: int
    """Counted from the nodes outwards."""
    sources: list[int]
    targets: frozenset[int]
    first_row: int
    last_row: int


class Rails:
    def __init__(self, needs: Mapping[str, Sequence[str]]) -> None:
        """A need that is unknown, that closes a cycle, or that follows from the others is not drawn."""
        self.order = _in_order(needs)
        self._dependents = _dependents(self.order, needs)
        self._rails = _lay(self._dependents)
        self._own: tuple[int, list[_Rail]] = -1, []
        self.width = 2 * max((rail.column + 1 for rail in self._rails), default=0)

    def draw(self, row: int, glyph: Span, selected: int, room: int) -> list[Span]:
        """With less `room` than its width, only the selected node has rails."""
        node, is_out = divmod(row, 2)
        rails, columns = (self._rails, self.width // 2) if self.width <= room else (self._rails_of(selected), 1)
        here = {rail.column: rail for rail in rails if rail.first_row <= row <= rail.last_row}
        spans, wire = list[Span](), ""
        for column in reversed(range(columns)):
            if not (rail := here.get(column)):
                spans.append(("─" if wire else " ", wire))
            else:
                linked = node in (rail.sources if is_out else rail.targets)
                shape = _joint(rail, row, bool(wire)) if linked else "│"
                spans.append((shape, _LIT if _is_lit(rail, row, selected) else _PLAIN))
                if linked and wire != _LIT:
                    wire = (
                        _LIT if node == selected or selected in (rail.targets if is_out else rail.sources) else _PLAIN
                    )
            spans.append((" " if not wire else "─" if column or is_out else "▶", wire))
        return [*spans, self._below(node, wire, selected) if is_out else glyph]

    def _rails_of(self, selected: int) -> list[_Rail]:
        if self._own[0] != selected:
            links = [its if node == selected else its & {selected} for node, its in enumerate(self._dependents)]
            self._own = selected, _lay(links)
        return self._own[1]

    def _below(self, node: int, wire: str, selected: int) -> Span:
        if node + 1 not in self._dependents[node]:
            return "╯" if wire else " ", wire
        return "┤" if wire else "│", _LIT if selected in (node, node + 1) else wire or _PLAIN


def _lay(dependents: list[set[int]]) -> list[_Rail]:
    """The next node needs no rail: a line goes straight down to it."""
    rails: dict[frozenset[int], _Rail] = {}
    for node, its in enumerate(dependents):
        if targets := frozenset(its - {node + 1}):
            if targets not in rails:
                taken = {rail.column for rail in rails.values() if rail.last_row > 2 * node}
                column = next(column for column in count() if column not in taken)
                rails[targets] = _Rail(column, [], targets, 2 * node + 1, 2 * max(targets))
            rails[targets].sources.append(node)
    return list(rails.values())


def _joint(rail: _Rail, row: int, crossed: bool) -> str:
    return "╭" if row == rail.first_row else "╰┴"[crossed] if row == rail.last_row else "├┼"[crossed]


def _is_lit(rail: _Rail, row: int, selected: int) -> bool:
    return (selected in rail.targets and row <= 2 * selected) or (selected in rail.sources and row > 2 * selected)


def _in_order(needs: Mapping[str, Sequence[str]]) -> list[str]:
    """Each after what it needs, and as soon after as can be, which keeps the rails short."""
    waiting = {name: {need for need in its if need in needs} for name, its in needs.items()}
    order, ready = list[str](), [name for name in reversed(waiting) if not waiting[name]]
    while waiting:
        del waiting[name := ready.pop() if ready else next(iter(waiting))]
        order.append(name)
        for other, its in reversed(waiting.items()):
            if name in its:
                its.remove(name)
                ready += [] if its else [other]
    return order


def _dependents(order: list[str], needs: Mapping[str, Sequence[str]]) -> list[set[int]]:
    places = {name: place for place, name in enumerate(order)}
    dependents, ancestors = [set[int]() for _ in order], [set[int]() for _ in order]
    for node, name in enumerate(order):
        for need in sorted((places[need] for need in needs[name] if places.get(need, node) < node), reverse=True):
            if need not in ancestors[node]:
                dependents[need].add(node)
                ancestors[node] |= ancestors[need] | {need}
    return dependents
