"""Matches in text, with their lines."""

import re
from collections.abc import Iterator


def matches(pattern: str, text: str) -> Iterator[tuple[re.Match[str], int]]:
    """`^` and `$` are the ends of any line."""
    line, done = 1, 0
    for found in re.finditer(pattern, text, re.MULTILINE):
        line, done = line + text.count("\n", done, found.start()), found.start()
        yield found, line
