"""Draws a line of a diff: its numbers, its sign, and its code with the changed part picked out."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from aicode.engines.reports.patches import DiffLine, FileDiff
from aicode.widgets.diff_rows import Code
from aicode.widgets.ink import Span, cut, fit, flat
from aicode.widgets.syntax import highlight

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_SIGNS = {"+": ("$good", "$added"), "-": ("$bad", "$removed"), " ": ("", "")}
_STATUSES = {"A": "$good", "D": "$bad"}


class Pen(NamedTuple):
    lexer: Lexer | None
    digits: int
    shift: int
    """How many characters have been scrolled out at the left."""
    behind_numbers: str

    def unified(self, row: Code, width: int) -> list[Span]:
        return self._line(row.line, row.twin, [row.line.old, row.line.new], width)

    def side_by_side(self, row: Code, width: int) -> list[Span]:
        line, half = row.line, (width - 1) // 2
        old, new = line if line.old else row.twin, line if line.new else None
        left = self._line(old, row.twin and new, [old.old], half) if old else fit([], half)
        right = self._line(new, row.twin, [new.new], width - 1 - half) if new else []
        return [*left, ("│", "$frame"), *right]

    def _line(self, line: DiffLine, twin: DiffLine | None, numbers: list[int], width: int) -> list[Span]:
        colour, tint = _SIGNS[line.sign]
        fill, text = tint and f"on {tint}", _shown(line, self.shift + width)
        spans = [(part, f"{style} {fill}") for part, style in highlight(self.lexer, text)]
        start, end = _difference(text, _shown(twin, self.shift + width)) if twin else (0, 0)
        word = [(part, f"{style} on {tint}-word") for part, style in cut(spans, start, end)]
        spans = [*cut(spans, 0, start), *word, *cut(spans, end, len(text))]
        spans += [("^M", f"$muted {fill}")] if tint and line.text.endswith("\r") else []
        gutter = "".join(f"{number or '':>{self.digits}} " for number in numbers)
        sign = f"{line.sign}{'…' if self.shift else ' '}", f"{colour} {fill}"
        code = cut(spans, self.shift, self.shift + width)
        return fit([(gutter, f"$muted on {self.behind_numbers}"), sign, *code], width, fill)


def status_of(file: FileDiff) -> Span:
    return f"{file.status} ", _STATUSES.get(file.status, "$muted")


def tally(file: FileDiff) -> list[Span]:
    counts = [(file.added, "+", "$good"), (file.removed, "-", "$bad")]
    return [(f" {sign}{count}", style) for count, sign, style in counts if count]


def _shown(line: DiffLine, needed: int) -> str:
    return flat(line.text[: max(needed, 1000)].removesuffix("\r").expandtabs(4))


def _difference(text: str, other: str) -> tuple[int, int]:
    """The part of `text` between what both begin and end with. Nothing, if they have too little in common."""
    start = _shared(text, other)
    end = len(text) - _shared(text[start:][::-1], other[start:][::-1])
    return (start, end) if end - start < 0.7 * len(text.strip()) else (0, 0)


def _shared(text: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(text, other, strict=False)) if a != b), min(len(text), len(other)))
