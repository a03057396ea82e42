"""A line of a page, cleaned and ready to be wrapped. It is styled only when it is drawn."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from rich.cells import cell_len

from aicode.text import plain
from aicode.widgets.ink import Accent, Paragraph, Span, flat

LONGEST_LINE = 4000
NO_MARK: Span = ("", "")


class Passage(Struct, frozen=True, gc=False):
    text: str = ""
    style: str = ""
    mark: Span = NO_MARK
    accents: tuple[Accent, ...] = ()
    language: str | None = None
    """None unless it is code."""
    source: str | None = None
    """What it was made from, if that differs."""
    cramped: "Passage | None" = None
    """Stands in for it where it does not fit on one row."""
    runs_on: bool = False
    """The line was too long, and the next passage has more of it."""
    block: int = 0
    """The lines of one message, or of one tool call, share a number."""

    @property
    def original(self) -> str:
        return self.text if self.source is None else self.source

    @property
    def hanging(self) -> Span:
        """What stands under the mark, where the line wraps. A bar goes on."""
        return self.mark if self.mark[0].endswith("│ ") else (" " * cell_len(self.mark[0]), "")


def clean(line: str) -> str:
    return line if line.isprintable() else flat(plain(line).expandtabs(4))


def passages(paragraphs: Iterable[Paragraph], block: int = 0) -> Iterator[Passage]:
    for text, style, mark in paragraphs:
        for line in text.split("\n"):
            for start in range(0, len(line) or 1, LONGEST_LINE):
                part, runs_on = line[start : start + LONGEST_LINE], start + LONGEST_LINE < len(line)
                yield (passage := Passage(clean(part), style, mark, runs_on=runs_on, block=block))
                mark = passage.hanging if mark[0] else mark
