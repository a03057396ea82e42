"""Changes to one place of a YAML text. Every other line stays as it is, with its comments, quotes and spacing."""

import re
from typing import Any

from aicode.config.outline import Span
from aicode.config.yaml_text import block, inline, is_block


def replace(text: str, parent: Span, span: Span, value: Any) -> str:
    anchor = f"&{span.anchor} " if span.anchor else ""
    keeps_brackets = span.flow and span.entries
    if parent.flow or not is_block(value) or keeps_brackets or (span.flow and parent.kind is list):
        new = anchor + inline(value, in_brackets=parent.flow, quoted=span.quoted)
        if span.flow:
            return text[: span.start] + " " * (span.start == span.lead != span.head) + new + text[span.end :]
        return f"{text[: span.lead]} {new}{_remark(text, span)}{text[_line_end(text, span.end) :]}"
    lines = "\n".join(block(value, _column(text, span.head) + 2))
    opening = text[: span.lead] + f" {anchor}".rstrip() + _remark(text, span)
    return f"{opening}\n{lines}{text[_line_end(text, span.end) :]}"


def insert(text: str, parent: Span, name: str | int, value: Any) -> str:
    """After the last entry."""
    entry = [value] if isinstance(name, int) else {name: value}
    if not parent.entries:
        start, end = (parent.end - 1,) * 2 if parent.flow else (parent.lead, parent.end)
        return text[:start] + (inline(entry)[1:-1] if parent.flow else f" {inline(entry)}") + text[end:]
    last = list(parent.entries.values())[-1]
    column, end = _column(text, last.head), _line_end(text, last.end)
    if not parent.flow:
        end += len(_match(rf"(?:\n {{{column + 1},}}#.*)*", text, end))  # deeper comments belong to the last entry
        return "\n".join([text[:end], *_like(last, entry, column)]) + text[end:]
    new, rest = inline(entry)[1:-1], text[last.end : end]
    if _begins_its_line(text, last.head) and re.fullmatch(r"\s*,?\s*(#.*)?", rest):
        comma = "" if rest.lstrip().startswith(",") else ","
        return f"{text[: last.end]}{comma}{rest}\n{' ' * column}{new}{text[end:]}"
    return f"{text[: last.end]}{' ' * (last.end == last.lead)}, {new}{text[last.end :]}"


def delete(text: str, parent: Span, span: Span) -> str:
    start, end = _line_start(text, span.head), _line_end(text, span.end)
    if parent.flow and not (_begins_its_line(text, span.head) and re.fullmatch(r" *,? *(#.*)?", text[span.end : end])):
        after = _match(r"(?:\s|#.*)*+, *", text, span.end)
        before = text[: span.head] if after else re.sub(r", *\Z", "", text[: span.head])
        return before + text[span.end + len(after) :]
    if parent.flow:
        return text[:start] + re.sub(r"\A(\s*),", r"\1", text[end + 1 :])
    if not _begins_its_line(text, span.head):  # it follows a dash, which the next entry takes over
        return text[: span.head] + text[end + len(_match(r"\s*+(?!#)", text, end)) :]
    return text[:start] + text[end + 1 :]


def swap(text: str, parent: Span, first: Span, second: Span) -> str:
    """Two items of a list. Each takes along the comments beside it and right above it."""
    (a, b), (c, d) = (
        (each.start, each.end) if parent.flow else (_with_comments(text, each), _line_end(text, each.end))
        for each in (first, second)
    )
    return text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]


def nest(text: str, span: Span, name: str) -> str:
    """Put a block list under a key of its own."""
    first = span.entries[0]
    start, end, indent = _with_comments(text, first), _line_end(text, span.end), _column(text, span.head) + 2
    shift = " " * max(0, indent + 2 - _column(text, first.head))
    lines = (line and shift + line for line in text[start:end].split("\n"))
    return text[:start] + "\n".join([f"{' ' * indent}{name}:", *lines]) + text[end:]


def _like(last: Span, entry: Any, column: int) -> list[str]:
    """A new item of a list is written as the one before it."""
    if isinstance(entry, list) and last.kind is dict and not last.flow and isinstance(entry[0], dict) and entry[0]:
        first, *rest = block(entry[0], column + 2)
        return [f"{' ' * column}- {first.lstrip()}", *rest]
    return block(entry, column)


def _remark(text: str, span: Span) -> str:
    """The comment on the line that introduces it, with the space before that."""
    return _match(r"[ \t]+#.*", text, span.end if span.flow else span.lead)


def _with_comments(text: str, span: Span) -> int:
    start = _line_start(text, span.head)
    while start and text[(above := _line_start(text, start - 1)) : start].lstrip().startswith("#"):
        start = above
    return start


def _match(pattern: str, text: str, position: int) -> str:
    return found[0] if (found := re.compile(pattern).match(text, position)) else ""


def _line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def _line_end(text: str, position: int) -> int:
    return position + len(_match(".*", text, position))


def _column(text: str, position: int) -> int:
    return position - _line_start(text, position)


def _begins_its_line(text: str, position: int) -> bool:
    return not text[_line_start(text, position) : position].strip()
