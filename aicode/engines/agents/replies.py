"""Finds the JSON object that a reply was asked to hold: alone, fenced or amid prose."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

import msgspec

T = TypeVar("T")
Span = tuple[int, int]

_OPENING = re.compile(r'\{\s*+["}]')
_TOKEN = re.compile(r'[{}]|"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"|[\s\d\[\]:,.eE+-]++|true|false|null')


def last_fit(text: str, shape: type[T]) -> T | None:
    """The last object in `text` that fits `shape`. One inside a larger object does not count."""
    for start, end in reversed(list(_objects(text))):
        with suppress(msgspec.MsgspecError, ValueError, RecursionError):
            return msgspec.convert(msgspec.json.decode(text[start:end]), shape, strict=False)
    return None


def _objects(text: str) -> Iterator[Span]:
    # Trying a decoder at every brace would take quadratic time, so braces are paired first.
    position = 0
    while opening := _OPENING.search(text, position):
        spans, position = _pair_braces(text, opening.start())
        yield from spans


def _pair_braces(text: str, position: int) -> tuple[list[Span], int]:
    """The outermost pairs from here to where the first one closes or JSON stops, and where to look next."""
    opened: list[int] = []
    closed: list[Span] = []
    resume = position
    while token := _TOKEN.match(text, position):
        first, start, position = text[position], position, token.end()
        if first == "{":
            opened.append(start)
        elif first == "}":
            pair = (opened.pop(), position)
            while closed and closed[-1] > pair:
                closed.pop()
            closed.append(pair)
        if first in '{}"':
            # A stray quote in prose makes a string that swallows the opening of a real object.
            resume = start + 1
        if not opened:
            break
    return closed, resume
