"""What panels of code share: colours that load in the background, and long lines that scroll sideways."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable
from typing import TYPE_CHECKING

from aicode.widgets.line_view import LineView
from aicode.widgets.offers import offer
from aicode.widgets.syntax import find_lexer

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_SHIFT = 16


class CodeView(LineView):
    def __init__(self, *, id: str, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.shift = 0
        """How many characters have been scrolled out at the left."""
        self._lexers: dict[str, Lexer | None] = {}

    def code_in(self, rows: slice) -> Iterable[str]:
        raise NotImplementedError

    def lexer(self, path: str) -> Lexer | None:
        """The code shows at once, and takes its colours when they are ready."""

        async def load() -> None:
            self._lexers[path] = await asyncio.to_thread(find_lexer, path)
            self.refresh()

        if path not in self._lexers:
            self._lexers[path] = None
            self.call_after_refresh(lambda: self.run_worker(load(), group="syntax", exit_on_error=False))
        return self._lexers[path]

    @offer("right")
    def shift_right(self) -> None:
        shown = self.code_in(slice(self.scroll_offset.y, self.scroll_offset.y + self.size.height))
        if any(len(line.expandtabs(4)) > self.shift + _SHIFT for line in shown):
            self.shift += _SHIFT
            self.refresh()

    @offer("left")
    def shift_left(self) -> None:
        self.shift = max(0, self.shift - _SHIFT)
        self.refresh()
