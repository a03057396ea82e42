"""Markdown as it streams in, one line out for each line in.

A full parser needs the whole text, and is far too slow for a long transcript. It would also drop what looks like HTML,
and make `__init__` bold. Whatever this does not know stays as it was written.
"""

import re
from functools import lru_cache
from itertools import zip_longest
from typing import TypeVar

from msgspec.structs import replace
from rich.cells import cell_len

from aicode.widgets.ink import Accent
from aicode.widgets.passage import LONGEST_LINE, NO_MARK, Passage, clean

T = TypeVar("T")
_FENCE = re.compile(r"( *)(`{3,}(?=[^`]*$)|~{3,}) *([\w+#.-]*)")
_BLOCK = re.compile(
    r"(?P<heading>#{1,6} +)|(?P<rule>(?:-{3,}|\*{3,}|_{3,}) *$)|(?P<quote>> ?)|(?P<json>\{\".*)"
    r"|(?P<indent> {0,12})(?:(?P<number>\d{1,3}[.)] )|[-*+] (?P<box>\[[ xX]\] )?)"
)
_INLINE = re.compile(  # each branch begins with its sign, so that the search can skip to one
    r"`(?<!``)(?P<ticks>`{0,2})(?P<code>[^`].{0,300}?)(?<!`)`(?P=ticks)(?!`)"
    r"|\*(?<![\w*/]\*)\*(?P<bold>[^\s*/].{0,300}?)(?<!\s)\*\*(?!\*)"
    r"|\*(?<![\w*/.]\*)(?P<italic>\w[^*`]{0,300})(?<![\s/.,(])\*(?![\w*])"
    r"|~~(?P<strike>[^\s~][^~]{0,300})~~"
    r"|\[(?<![\w\]]\[)(?P<underline>[^\[\]]{1,300})\]\((?P<address>[^\s()]{1,500})\)"
)
_SIGNS = re.compile(r"[`*~\[]")
_DIVIDER = re.compile(r" *\|( *:?-+:? *\|)+ *")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_MOST_TABLE_ROWS = 200


class Verbatim:
    """Streamed text that is shown as it is, such as the output of a check."""

    def __init__(self, block: int) -> None:
        self.block, self._open = block, ""

    def feed(self, text: str) -> list[Passage]:
        """The lines that can no longer change."""
        lines, settled = (self._open + text).split("\n"), list[Passage]()
        for number, line in enumerate(lines, 1):
            whole = max(0, len(line) - 1) // LONGEST_LINE * LONGEST_LINE
            for start in range(0, whole, LONGEST_LINE):
                *before, part = self._take(line[start : start + LONGEST_LINE])
                settled += [*before, replace(part, runs_on=True)]
            self._open = line[whole:]
            if number < len(lines):
                settled += self._take(self._open)
        return settled

    def unsettled(self) -> list[Passage]:
        """The rest, as it stands."""
        return [self._render(self._open)] if self._open else []

    def _take(self, source: str) -> list[Passage]:
        return [self._render(source)]

    def _render(self, source: str) -> Passage:
        return Passage(clean(source), source=source, block=self.block)


class Markdown(Verbatim):
    def __init__(self, block: int) -> None:
        super().__init__(block)
        self._fence: re.Match[str] | None = None
        self._table: list[str] = []

    def unsettled(self) -> list[Passage]:
        return self._lay_out_table() + super().unsettled()

    def _take(self, source: str) -> list[Passage]:
        is_row = not self._fence and source.lstrip().startswith("|") and len(source) < LONGEST_LINE
        if is_row and len(self._table) < _MOST_TABLE_ROWS:
            self._table.append(clean(source))
            return []
        settled, self._table = [*self._lay_out_table(), self._render(source)], []
        if ("```" in source or "~~~" in source) and (fence := self._fence_in(clean(source))):
            self._fence = None if self._fence else fence
        return settled

    def _fence_in(self, line: str) -> re.Match[str] | None:
        """One that opens a block of code, or closes the open one."""
        found = _FENCE.match(line)
        closes = found and self._fence and found[2].startswith(self._fence[2]) and line.strip() == found[2]
        return found if closes or not self._fence else None

    def _render(self, source: str) -> Passage:
        if fence := self._fence_in(line := clean(source)):
            corner = ("╰" if self._fence else "╭ ", "$frame")
            return Passage(line[fence.start(3) :], "$muted", corner, source=line, block=self.block)
        if self._fence:
            code, language = source.removeprefix(self._fence[1]), self._fence[3].lower()
            return Passage(clean(code), "", ("│ ", "$frame"), language=language, source=code, block=self.block)
        style, mark, start = "", NO_MARK, _BLOCK.match(line)
        if not start:
            pass
        elif start["json"]:
            return Passage(line, language="json", block=self.block)
        elif start["rule"]:
            return Passage("─" * 24, "$frame", source=line, block=self.block)
        elif start["heading"]:
            style = "bold underline" if start[0].count("#") < 3 else "bold"
        elif start["quote"]:
            style, mark = "italic", ("│ ", "$muted")
        else:
            mark = _shared((start["indent"] + (start["number"] or start["box"] or "• "), "$muted"))
        text, accents = inline(line[start.end() :] if start else line)
        return Passage(text, style, mark, accents, source=source, block=self.block)

    def _lay_out_table(self) -> list[Passage]:
        if len(self._table) < 2 or not _DIVIDER.fullmatch(self._table[1]):
            return [self._render(line) for line in self._table]
        rows = [_cells(line) for line in self._table[:1] + self._table[2:]]
        widths = [max(cell_len(text) for text, _ in column) for column in zip_longest(*rows, fillvalue=("", ()))]
        styles = ["bold", *[""] * (len(rows) - 1)]
        lines = [
            replace(_row(row, widths, style), cramped=_row(row, [0] * len(row), style))
            for row, style in zip(rows, styles, strict=True)
        ]
        rule = Passage("─┼─".join("─" * width for width in widths), "$frame", cramped=Passage("─" * 24, "$frame"))
        lines.insert(1, rule)
        return [replace(line, source=source, block=self.block) for line, source in zip(lines, self._table, strict=True)]


def inline(source: str) -> tuple[str, tuple[Accent, ...]]:
    """The text without its signs, and the styles that they stood for. A link keeps its address in view."""
    if not _SIGNS.search(source):
        return source, ()
    text, accents, at = "", list[Accent](), 0
    for found in _INLINE.finditer(source):
        text += source[at : found.start()]
        kind = "underline" if found["address"] else str(found.lastgroup)
        inner, within = (found[kind], ()) if kind == "code" else inline(found[kind])
        accents.append(_shared((len(text), len(text) + len(inner), "$literal" if kind == "code" else kind)))
        accents += _shifted(within, len(text)) if within else ()
        text, at = text + inner, found.end()
        if found["address"] not in (None, inner):
            accents.append((len(text), len(text := f"{text} ({found['address']})"), "$muted"))
    return text + source[at:], tuple(accents)


@lru_cache(4096)
def _shared(value: T) -> T:
    """One copy for all the lines that have it."""
    return value


def _shifted(accents: tuple[Accent, ...], by: int) -> list[Accent]:
    return [(start + by, end + by, style) for start, end, style in accents]


def _cells(line: str) -> list[tuple[str, tuple[Accent, ...]]]:
    cells = _CELL_EDGE.split(line.strip()[1:].removesuffix("|"))
    return [inline(cell.strip().replace("\\|", "|")) for cell in cells]


def _row(cells: list[tuple[str, tuple[Accent, ...]]], widths: list[int], style: str) -> Passage:
    text, accents = "", list[Accent]()
    for column, width in enumerate(widths):
        cell, within = cells[column] if column < len(cells) else ("", ())
        if column:
            accents.append((len(text), len(text := text + " │ "), "not bold $frame"))
        accents += _shifted(within, len(text))
        text += cell + " " * (width - cell_len(cell))
    return Passage(text, style, accents=tuple(accents))
