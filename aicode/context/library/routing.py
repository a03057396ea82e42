"""Picks the specialist for a task, with no model."""

import re
from typing import NamedTuple

from aicode.context.library.entry import Entry
from aicode.context.library.library import Library
from aicode.context.library.ranking import Match, rank

_GENERALIST = "implementer"
_START = r"(?:^|[.?!,;:]\s|\n|\b(?:and|then|please|you)\s)\s*"
_CHANGING = re.compile(
    _START + r"(?:add|build|bump|cache|change|clean|configure|convert|create|delete|document|drop|extract|fix|harden"
    r"|implement|improve|make|migrate|move|optimi[sz]e|patch|port|reduce|refactor|remove|rename|replace|rewrite|set up"
    r"|speed|split|support|switch|update|upgrade|write)\b",
    re.IGNORECASE,
)
_ASKING = re.compile(
    _START + r"(?:analy[sz]e|assess|audit|check|compare|describe|explain|find|investigate|list|look|report|review|show"
    r"|summari[sz]e|tell|trace|walk)\b|^(?:how|what|when|where|which|who|why|is|are|does|do|should)\b|\?\s*$",
    re.IGNORECASE,
)
_HANDS_OFF = re.compile(
    r"\b(?:do not|don.t|without) (?:chang|edit|modify|touch|fix)\w* (?:anything|any files|the code|it\b|them\b)",
    re.IGNORECASE,
)


class Route(NamedTuple):
    specialist: Entry | None
    """None when nothing fits."""
    edits: bool
    """Whether this task calls for a change: by its wording, or else by what the specialist normally does."""
    ranking: list[Match]
    named: bool = False
    """The task names the specialist with an `@`."""


def route(library: Library, task: str) -> Route:
    ranking = rank(library.specialists, task)
    named = [entry for entry in library.named_in(task) if entry.kind == "specialist"]
    wanted = _wants_change(re.sub(r"^(?:\s*@[\w-]+[:,]?)*\s*", "", task[:8000]))
    fitting = [match.entry for match in ranking if match.fits]
    # One that only reads cannot make a change, and the generalist is for what no other knows better.
    fitting.sort(key=lambda entry: (bool(wanted) and not entry.edits, entry.name == _GENERALIST))
    chosen = next(iter(named or fitting), None)
    return Route(chosen, bool(chosen and chosen.edits) if wanted is None else wanted, ranking, bool(named))


def _wants_change(task: str) -> bool | None:
    task = re.sub(r"\s+", lambda space: "\n" if "\n" in space[0] else " ", task)
    if _HANDS_OFF.search(task):
        return False
    return True if _CHANGING.search(task) else False if _ASKING.search(task) else None
