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
        self._down: set[int] = set()
        """The nodes that the next one needs."""
        rails: dict[frozenset[int], _Rail] = {}
        for node, dependents in enumerate(_dependents(self.order, needs)):
            self._down |= {node} if node + 1 in dependents else set()
            if not (targets := frozenset(dependents - {node + 1})):
                continue
            if targets not in rails:
                taken = {rail.column for rail in rails.values() if rail.last_row > 2 * node}
                column = next(column for column in count() if column not in taken)
                rails[targets] = _Rail(column, [], targets, 2 * node + 1, 2 * max(targets))
            rails[targets].sources.append(node)
        self._rails = list(rails.values())
        self._columns = max((rail.column + 1 for rail in self._rails), default=0)

    def draw(self, row: int, glyph: Span, selected: int, room: int) -> list[Span]:
        """At most `room` cells, and then the node's own. Rails that have no room become one dotted line."""
        node, is_out = divmod(row, 2)
        pitch = 2 if 2 * self._columns <= room else 1
        columns = min(self._columns, room // pitch - (pitch == 1))
        here = [rail for rail in self._rails if rail.first_row <= row <= rail.last_row]
        spans, wire = list[Span](), ""
        for column in reversed(range(columns)):
            crowded = column == columns - 1 < self._columns - 1
            rails = [rail for rail in here if rail.column == column or (crowded and rail.column > column)]
            linked = [rail for rail in rails if node in (rail.sources if is_out else rail.targets)]
            if not rails:
                spans.append(("─" if wire else " ", wire))
            else:
                shape = "┊" if crowded else _joint(rails[0], row, bool(wire)) if linked else "│"
                spans.append((shape, _LIT if any(_is_lit(rail, row, selected) for rail in rails) else _PLAIN))
            if linked:
                lit = node == selected or any(selected in (it.targets if is_out else it.sources) for it in linked)
                wire = _LIT if lit or wire == _LIT else _PLAIN
            if pitch == 2 or not column:
                spans.append((" " if not wire else "▶" if not column and not is_out else "─", wire))
        return [*spans, self._below(node, wire, selected) if is_out else glyph]

    def _below(self, node: int, wire: str, selected: int) -> Span:
        if node not in self._down:
            return "╯" if wire else " ", wire
        return "┤" if wire else "│", _LIT if selected in (node, node + 1) else wire or _PLAIN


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
