"""Lays a diff out in rows: unified or side by side, with remarks under the lines that they are about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, zip_longest
from typing import NamedTuple

from msgspec import Struct

from aicode.engines.reports.comments import Place
from aicode.engines.reports.patches import DiffLine, FileDiff
from aicode.text import plain
from aicode.widgets.ink import Span, flat
from aicode.widgets.wrapping import wrap


class Remark(NamedTuple):
    place: Place
    """With no `code`, whatever line has that number."""
    label: str
    text: str
    style: str


class Title(Struct, gc=False):
    file: FileDiff


class Code(Struct, gc=False):
    file: FileDiff
    line: DiffLine
    twin: DiffLine | None = None
    """The line that it replaces, or that replaces it."""


class Aside(Struct, gc=False):
    file: FileDiff | None
    spans: list[Span]
    remark: Remark | None = None
    continued: bool = False


Row = Title | Code | Aside


def lay_out(files: Sequence[FileDiff], remarks: Sequence[Remark], width: int, *, split: bool) -> list[Row]:
    about: dict[str, list[Remark]] = defaultdict(list)
    for remark in remarks:
        about[remark.place.path].append(remark)
    rows: list[Row] = []
    for file in files:
        rows += [Aside(rows[-1].file, [])] if rows else []
        rows += _file_rows(file, about.pop(file.path, []), width, split)
    elsewhere = (remark for group in about.values() for remark in group)
    return [*(row for remark in elsewhere for row in _remark_rows(None, remark, width, str(remark.place))), *rows]


def _file_rows(file: FileDiff, remarks: list[Remark], width: int, split: bool) -> Iterator[Row]:
    yield Title(file)
    yield from (Aside(file, [(f" {note}", "italic $muted")]) for note in file.notes)
    numbered = {(line.new or line.old, not line.new): line for line in file.lines} if remarks else {}
    under: dict[DiffLine | None, list[Remark]] = defaultdict(list)
    for remark in remarks:
        place = remark.place
        if place.number and (line := numbered.get((place.number, place.removed))) and place.code in ("", line.text):
            under[line].append(remark)
        else:
            yield from _remark_rows(file, remark, width, f"line {place.number}" if place.number else "")
    for row in _code_rows(file, split):
        yield row
        if under and isinstance(row, Code):
            for remark in (under.pop(row.twin, []) if split else []) + under.pop(row.line, []):
                yield from _remark_rows(file, remark, width, "")


def _code_rows(file: FileDiff, split: bool) -> Iterator[Row]:
    for changed, group in groupby(file.lines, key=lambda line: line.sign in "+-\\"):
        lines = list(group)
        if not changed:
            yield from (Code(file, line) if line.sign == " " else _aside(file, line.text) for line in lines)
            continue
        old, new = ([line for line in lines if line.sign == sign] for sign in "-+")
        if split:
            yield from (Code(file, now, was) if now else Code(file, was) for was, now in zip_longest(old, new))
            ends = [before.sign for before, line in pairwise(lines) if line.sign == "\\"]
            yield from (_aside(file, f"\\ No newline at end of {'old' if end == '-' else 'new'} file") for end in ends)
        else:
            twins = dict(zip(old + new, new + old, strict=True)) if len(old) == len(new) else {}
            for line in lines:
                yield (
                    _aside(file, line.text)
                    if line.sign == "\\"
                    else Code(file, line, twins.get(line) if twins else None)
                )


def _aside(file: FileDiff, text: str) -> Aside:
    return Aside(file, [(f" {text.rstrip().expandtabs(4)}", "$muted")])


def _remark_rows(file: FileDiff | None, remark: Remark, width: int, where: str) -> Iterator[Aside]:
    label = flat(f"{remark.label}{where and f' ({where})'} ")
    lines = (label + plain(remark.text).expandtabs(4)).split("\n")
    for number, text in enumerate(row for line in lines for row in wrap(flat(line), width - 5)):
        start = 0 if number else len(label)
        spans = [("  ┃ ", remark.style), (text[:start], f"bold {remark.style}"), (text[start:], "")]
        yield Aside(file, spans, remark, continued=number > 0)
