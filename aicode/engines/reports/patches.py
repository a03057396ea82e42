"""A change as files, hunks and numbered lines."""

import os
import re
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from aicode.engines.workspace.store import Store

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_MODES = {"100644": "a plain file", "100755": "executable", "120000": "a symbolic link", "160000": "a submodule"}


class DiffLine(Struct, frozen=True, gc=False):
    sign: str
    """As in a patch: a space, `+` or `-`; `@` begins a hunk, and a backslash remarks on the line before."""
    text: str
    old: int = 0
    new: int = 0
    """Its number on each side that has it."""


class FileDiff(Struct, frozen=True, eq=False):
    path: str
    status: str
    """Git's letter: A, D, M, R or T."""
    notes: list[str]
    """What the lines do not show."""
    lines: list[DiffLine]
    added: int
    removed: int


def read_diff(store: Store, old: str, new: str) -> list[FileDiff]:
    output = store.git("diff-tree", "-r", "-z", "-M", "--raw", "-p", old, new) if old != new else b""
    # Names come from the raw listing, where they are neither quoted nor ambiguous.
    listing, _, patch = output.partition(b"\0\0")
    fields = iter(os.fsdecode(listing).split("\0"))
    parts = ("\n" + patch.decode(errors="surrogateescape").removesuffix("\n")).split("\ndiff --git ")[1:]
    files = []
    # A file that changes its type has two parts under the same heading.
    for _, same in groupby(parts, key=lambda part: part.partition("\n")[0]):
        old_mode, new_mode, _, _, status = next(fields)[1:].split()
        notes = [f"Renamed from {next(fields)}"] if status[0] == "R" else []
        text = [part.split("\n") for part in same]
        lines = [line for part in text for line in _numbered(part)]
        notes += _notes(old_mode, new_mode, binary=any(part[-1].startswith("Binary files ") for part in text))
        signs = [line.sign for line in lines]
        notes = notes or ([] if lines else ["An empty file"])
        files.append(FileDiff(next(fields), status[0], notes, lines, signs.count("+"), signs.count("-")))
    return files


def _numbered(part: list[str]) -> Iterator[DiffLine]:
    old = new = -1
    for line in part:
        sign = line[:1]
        if sign == "@" and (hunk := _HUNK.match(line)):
            old, new = int(hunk[1]), int(hunk[2])
            yield DiffLine("@", line)
        elif old < 0:
            continue
        elif sign == "+":
            yield DiffLine(sign, line[1:], 0, new)
            new += 1
        elif sign == "-":
            yield DiffLine(sign, line[1:], old, 0)
            old += 1
        elif sign == "\\":
            yield DiffLine(sign, line)
        else:
            yield DiffLine(" ", line[1:], old, new)
            old, new = old + 1, new + 1


def _notes(old_mode: str, new_mode: str, *, binary: bool) -> list[str]:
    was, now = _MODES.get(old_mode), _MODES.get(new_mode)
    notes = ["A binary file"] if binary else []
    if was and now and was != now:
        notes.append(f"Was {was}, and is now {now}")
    elif not was and now and new_mode != "100644":
        notes.append(f"New, and {now}")
    return notes
