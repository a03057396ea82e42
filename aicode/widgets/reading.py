"""What panels of text share: they can be searched and copied from, and their code takes its colours when it can."""

from __future__ import annotations

import asyncio
import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from typing import TYPE_CHECKING

from textual.strip import Strip

from aicode.widgets.actions import key_of
from aicode.widgets.ink import Span, accented, fit, flat, width_of
from aicode.widgets.line_view import LineView
from aicode.widgets.syntax import find_lexer, highlight

if TYPE_CHECKING:
    from pygments.lexer import Lexer

    from aicode.widgets.passage import Passage


class Readable(LineView):
    def __init__(self, *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._lexers: dict[str, Lexer | None] = {}

    def excerpt_to_copy(self) -> str:
        raise NotImplementedError

    def hints(self) -> Mapping[str, str]:
        """For the footer, while it has the focus."""
        return {}

    def lexer(self, name: str) -> Lexer | None:
        """For a path, or a fence such as ```python. Code shows at once, and takes its colours when they are ready."""

        async def load() -> None:
            self._lexers[name] = await asyncio.to_thread(find_lexer, name)
            self.take_colours()

        if name not in self._lexers:
            self._lexers[name] = None
            self.call_after_refresh(lambda: self.run_worker(load(), group="syntax", exit_on_error=False))
        return self._lexers[name]

    def take_colours(self) -> None:
        self.refresh()

    def coloured(self, line: Passage) -> list[Span]:
        return highlight(self.lexer(f"```{line.language}"), line.text) if line.language else [(line.text, line.style)]


class Searchable(Readable):
    """A place is the number of a line, or of whatever else the panel's text comes in."""

    sought = ""
    found: int | None = None
    """The place of the match that was gone to last."""
    _pattern: re.Pattern[str] | None = None
    _tally = ""

    @property
    def reading_place(self) -> int:
        """Where a search begins."""
        raise NotImplementedError

    @property
    def place_count(self) -> int:
        raise NotImplementedError

    def places_of(self, pattern: re.Pattern[str]) -> list[int]:
        raise NotImplementedError

    def go_to_match(self, place: int, pattern: re.Pattern[str]) -> int:
        """Returns where it is now."""
        raise NotImplementedError

    def seek(self, text: str, start: int = 0) -> None:
        """Go to the first match from `start`, or else the nearest before it. Case counts if there is a capital."""
        self.sought, self.found, self._tally = text, None, "no match"
        self._pattern = re.compile(re.escape(text), re.IGNORECASE if text == text.lower() else 0) if text else None
        if self._pattern and (places := self.places_of(self._pattern)):
            self._arrive(places, min(bisect_left(places, start), len(places) - 1))
        self.set_row_count(self.row_count)

    def next_match(self, step: int = 1) -> None:
        """Goes round at the ends."""
        if self._pattern and (places := self.places_of(self._pattern)):
            here = self.reading_place if self.found is None else self.found
            number = bisect_right(places, here) if step > 0 else bisect_left(places, here) - 1
            self._arrive(places, number % len(places))

    def _arrive(self, places: list[int], number: int) -> None:
        assert self._pattern
        self.found, self._tally = self.go_to_match(places[number], self._pattern), f"{number + 1:,} of {len(places):,}"
        self.refresh()

    def lit(self, spans: list[Span], place: int) -> list[Span]:
        """With the matches picked out, in a way that needs no colour."""
        if not self._pattern:
            return spans
        style = "reverse bold $doubt" if place == self.found else "underline bold $doubt"
        matches = self._pattern.finditer("".join(text for text, _ in spans))
        return accented(spans, [(*match.span(), style) for match in matches])

    @property
    def spare_rows(self) -> int:
        return 1 if self.sought else 0

    def status(self) -> list[Span]:
        """What covers the last row, if anything."""
        if not self.sought:
            return []
        tally = f"  {self._tally} ", "$bad" if self.found is None else "$muted"
        sought = [(f" {key_of('search')}", "$muted"), (flat(self.sought), "bold")]
        return [*fit(sought, min(width_of(sought), self.width - width_of([tally]))), tally]

    def render_line(self, y: int) -> Strip:
        if y == self.size.height - 1 and y and (status := self.status()):
            return self.paint(status, "$band")
        return super().render_line(y)
