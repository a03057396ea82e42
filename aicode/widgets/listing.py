"""A list of any length, one row an item."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from textual.strip import Strip

from aicode.widgets.cursor_view import CursorView
from aicode.widgets.ink import Span, fit, width_of

T = TypeVar("T")
Sides = tuple[list[Span], list[Span]]
"""What a row has at its left, which is cut if need be, and at its right."""


class Listing(CursorView, Generic[T]):
    def __init__(self, describe: Callable[[T], Sides], identify: Callable[[T], Hashable], *, id: str) -> None:
        super().__init__(id=id, classes="panel")
        self._describe, self._identify = describe, identify
        self.items: Sequence[T] = []

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    def show(self, items: Sequence[T]) -> None:
        """The cursor stays with its item, and only rows that differ are drawn again."""
        current, earlier, self.items = self.current, self.items, items
        if items is earlier or items == earlier:
            return
        if len(items) != len(earlier):
            self.set_row_count(len(items))
        else:
            top = self.scroll_offset.y
            for row in range(top, min(top + self.size.height, len(items))):
                if items[row] != earlier[row]:
                    self.refresh_line(row)
        if current is None or not self.select(self._identify(current)):
            self.put_cursor(0)

    def select(self, key: Hashable) -> bool:
        row = next((row for row, item in enumerate(self.items) if self._identify(item) == key), None)
        if row is not None:
            self.put_cursor(row)
        return row is not None

    def draw(self, row: int) -> Strip:
        left, right = self._describe(self.items[row])
        right = fit([(" ", ""), *right], min(width_of(right) + 1, self.width // 2)) if right else []
        return self.paint([self.pointer(row), *fit(left, self.width - 1 - width_of(right)), *right], self.behind(row))
