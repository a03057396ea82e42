"""Where each value of a YAML text begins and ends, so that one can be changed and the rest left alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ruamel.yaml import YAML, events

from aicode.config.yaml_text import NULLS

_TO_INDICATOR = re.compile(r"(?:\s|#.*|[&!]\S*)*+([-:])?")


@dataclass
class Span:
    lead: int
    """Just past the `:` or `-` that introduces it."""
    start: int
    end: int
    kind: type = str
    """`dict`, `list`, or else `str`, which covers aliases."""
    flow: bool = True
    """In brackets, or not a collection."""
    anchor: str | None = None
    quoted: bool = False
    null: bool = False
    entries: dict[str | int, "Span"] = field(default_factory=dict)
    head: int = 0
    """Where its key or its dash begins."""


@lru_cache(2)
def outline(text: str) -> Span | None:
    """Of valid YAML with line feeds. None if it holds only comments."""
    stream: Iterator[Any] = iter(YAML(typ="safe", pure=True).parse(text))
    first = next((event for event in stream if isinstance(event, events.NodeEvent)), None)
    return _span(text, first, stream, 0) if first else None


def _span(text: str, event: Any, stream: Iterator[Any], lead: int) -> Span:
    span = Span(lead, event.start_mark.index, event.end_mark.index)
    span.anchor = None if isinstance(event, events.AliasEvent) else event.anchor
    if isinstance(event, events.CollectionStartEvent):
        span.kind, span.flow = dict if isinstance(event, events.MappingStartEvent) else list, bool(event.flow_style)
        _read_entries(text, span, stream)
    elif isinstance(event, events.ScalarEvent):
        span.quoted, span.null = event.style == '"', not event.style and event.value in NULLS
        if event.style or event.value:
            span.end = span.start + len(text[span.start : span.end].rstrip())  # `|` takes the blank lines after it
        elif not span.anchor:
            span.start = span.end = lead  # the parser puts it at whatever comes next
    return span


def _read_entries(text: str, span: Span, stream: Iterator[Any]) -> None:
    end = span.lead or span.start
    while not isinstance(event := next(stream), events.CollectionEndEvent):
        head, name = event.start_mark.index, getattr(event, "value", "")
        if span.kind is dict:
            entry = _span(text, next(stream), stream, _past_indicator(text, event.end_mark.index))
        elif span.flow:
            entry = _span(text, event, stream, head)
        else:
            entry = _span(text, event, stream, _past_indicator(text, end))
            head = entry.lead - 1
        entry.head, end = head, entry.end
        if span.kind is dict or not entry.null:  # as a `Document` counts them
            span.entries[name if span.kind is dict else len(span.entries)] = entry
    span.end = event.end_mark.index if span.flow else end


def _past_indicator(text: str, position: int) -> int:
    found = _TO_INDICATOR.match(text, position)
    return found.end() if found and found[1] else position
