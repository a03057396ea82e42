"""Styled text. Everything that the app shows passes through here, and comes out as text: never markup or escapes."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.strip import Strip
from textual.style import Style as TextualStyle

from aicode.engines.reports.tones import MARKS, Line, Tone
from aicode.text import visible
from aicode.themes.palettes import FOR_TINTS, THEMES

Span = tuple[str, str]
"""Text, and its style in terms of the theme, such as `bold $good on $band`."""
Accent = tuple[int, int, str]
"""Where a style begins and ends in a line."""
TONES: dict[Tone, str] = {
    "good": "$good",
    "bad": "$bad",
    "doubt": "$doubt",
    "busy": "$busy",
    "info": "$muted",
    "detail": "$muted",
}
_BREAKS = re.compile("[\t\n\u2028\u2029]")


class Paragraph(NamedTuple):
    text: str = ""
    style: str = ""
    mark: Span = ("", "")
    """It hangs to the left of the text."""


def mark(tone: Tone) -> Span:
    return f"{MARKS[tone]} ", TONES[tone]


def paragraph(line: Line, style: str = "") -> Paragraph:
    return Paragraph(line.text, "$muted" if line.tone == "detail" else style, mark(line.tone))


def heading(text: str) -> Paragraph:
    return Paragraph(text, "bold")


def flat(text: str) -> str:
    """Text for a single row, with all that is in it made visible."""
    return text if text.isprintable() else _BREAKS.sub(lambda found: ascii(found[0])[1:-1], visible(text))


def width_of(spans: Iterable[Span]) -> int:
    return sum(cell_len(flat(text)) for text, _ in spans)


def fit(spans: Sequence[Span], width: int, fill: str = "") -> list[Span]:
    """Exactly `width` cells: padded in the style `fill`, or cut with an ellipsis."""
    if (spare := width - width_of(spans)) >= 0:
        return [*spans, (" " * spare, fill)]
    kept, room = list[Span](), width - 1
    for text, style in spans:
        if (size := cell_len(text := flat(text))) > room:
            return [*kept, (set_cell_size(text, room) + "…", style)] if width > 0 else []
        kept.append((text, style))
        room -= size
    return kept


def cut(spans: list[Span], start: int, end: int) -> list[Span]:
    kept, at = [], 0
    for text, style in spans:
        if part := text[max(0, start - at) : max(0, end - at)]:
            kept.append((part, style))
        at += len(text)
    return kept


def accented(spans: list[Span], accents: Sequence[Accent]) -> list[Span]:
    """With further styles laid over them, in order."""
    if not accents:
        return spans
    whole, ends = "".join(text for text, _ in spans), list(accumulate(len(text) for text, _ in spans))
    edges = sorted({0, *ends, *(min(at, len(whole)) for accent in accents for at in accent[:2])})
    styles = [spans[bisect_right(ends, at)][1] for at in edges[:-1]]
    for start, end, extra in accents:
        for part in range(bisect_left(edges, start), min(bisect_left(edges, end), len(styles))):
            styles[part] += f" {extra}"
    return [(whole[start:end], style) for (start, end), style in zip(pairwise(edges), styles, strict=True)]


def tail(text: str, width: int) -> str:
    """At most `width` cells, from the end, which says the most of a path or a dotted name."""
    if cell_len(text := flat(text)) <= width:
        return text
    return "…" + set_cell_size(text[::-1], width - 1)[::-1] if width > 0 else ""


def content(spans: Iterable[Span]) -> Content:
    return Content.assemble(*((flat(text), style) for text, style in spans))


def clickable(span: Span, action: str) -> Content:
    return content([span]).stylize(TextualStyle.from_meta({"@click": action}))


def strip(spans: Iterable[Span], theme: str, behind: str = "$background") -> Strip:
    return Strip([Segment(flat(text), _style(theme, behind, style)) for text, style in spans if text]).simplify()


@cache
def style_of(style: str, theme: str) -> Style:
    colours = THEMES[theme].variables
    for tint, instead in FOR_TINTS.items() if THEMES[theme].ansi else ():
        style = style.replace(tint, instead)
    return Style.parse(re.sub(r"\$([\w-]+)", lambda found: colours[found[1]].removeprefix("ansi_"), style))


@cache
def _style(theme: str, behind: str, style: str) -> Style:
    return style_of(f"$foreground on {behind} {style}", theme)
