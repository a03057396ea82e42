"""Reads a unified diff into the text on either side of each hunk."""

import codecs
import re
from typing import NamedTuple


class Hunk(NamedTuple):
    file: str
    start: int
    """The number of the first line of `new`."""
    old: list[str]
    new: list[str]
    added: set[int]


def hunks_of(patch: str) -> list[Hunk]:
    hunks: list[Hunk] = []
    file, old_left, new_left = "", 0, 0
    for line in patch.split("\n"):
        if old_left > 0 or new_left > 0:  # by count, since an added line can look like a header
            hunk, mark = hunks[-1], line[:1] or " "
            if mark == "+":
                hunk.added.add(hunk.start + len(hunk.new))
            if mark in " +":
                hunk.new.append(line[1:])
                new_left -= 1
            if mark in " -":
                hunk.old.append(line[1:])
                old_left -= 1
        elif line.startswith("+++ "):
            file = _unquoted(line[4:].removesuffix("\t")).removeprefix("b/")
        elif line.startswith("@@") and (head := re.match(r"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", line)):
            old_left, new_left = int(head[1] or 1), int(head[3] or 1)
            hunks.append(Hunk(file, int(head[2]), [], [], set()))
    return hunks


def _unquoted(name: str) -> str:
    if not name.startswith('"'):
        return name
    return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")
