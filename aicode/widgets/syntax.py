"""Colours code a line at a time, so that the cost is that of the lines on screen."""

from __future__ import annotations

from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from aicode.widgets.ink import Span

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_LONGEST_LINE = 500
_STYLES = {
    "Token.Comment": "italic $muted",
    "Token.Literal.String.Doc": "italic $muted",
    "Token.Literal": "$literal",
    "Token.Keyword": "$keyword",
    "Token.Operator.Word": "$keyword",
    "Token.Generic.Inserted": "$good",
    "Token.Generic.Deleted": "$bad",
    "Token.Generic.Heading": "bold",
    "Token.Generic.Subheading": "bold",
    **{f"Token.Name.{kind}": "$name" for kind in ("Function", "Class", "Builtin", "Decorator", "Tag", "Attribute")},
}


def find_lexer(name: str) -> Lexer | None:
    """For a path, or a fence such as ```python. Slow the first time, for each language: call it from a thread."""
    from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
    from pygments.util import ClassNotFound

    if name.startswith("```"):
        with suppress(ClassNotFound):
            return _lexer(find_lexer_class_by_name(name[3:]))
        name = f"any.{name[3:]}"
    kind = find_lexer_class_for_filename(PurePosixPath(name).name)
    return _lexer(kind) if kind else None


@lru_cache(2048)
def highlight(lexer: Lexer | None, line: str) -> list[Span]:
    if not lexer or len(line) > _LONGEST_LINE:
        return [(line, "")]
    # Joined where they can be, since an emoji in pieces measures wider than it is.
    runs = groupby(lexer.get_tokens_unprocessed(line + "\n"), key=lambda token: _style(token[1]))
    spans = [("".join(token[2] for token in run).replace("\n", ""), style) for style, run in runs]
    # A lexer for consoles or templates may drop or reorder text, and a reviewer must see all of it.
    return spans if "".join(text for text, _ in spans) == line else [(line, "")]


@cache
def _lexer(kind: type[Lexer]) -> Lexer:
    return kind()


@cache
def _style(kind: object) -> str:
    return next((style for name, style in _STYLES.items() if str(kind).startswith(name)), "")
