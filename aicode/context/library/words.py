"""Reduces text to the stems that entries are matched by."""

import re
from functools import lru_cache
from itertools import pairwise

from aicode.context.search.tokens import terms

_ENDING = re.compile(r"(?<=\w{3})(?:ations?|at(?:e[sd]?|ing)|ions?|ments?|ings?|ie[sd]|e[sd]?|(?<![su])s|y)$")
_DOUBLED = re.compile(r"(?<=\w\w)([^\Wls])\1$")
_COMMON = """
about add after again all also always any asks been before being both but can change code could create do does done each
even every existing file first fix get give had has have help how into its just let like make may me more most must my
need never new no not now off once one only other our out over own please project rather run same see set should skill
so some still such task than their them then there these they thing those too two under up use used user using very via
want was way we were what when whenever where whether which while who why will without work would write you your
"""


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", word.replace("isation", "ization"), count=1))


def _stems(text: str) -> list[str]:
    return list(map(_stem, terms(text).split()))


_COMMON_STEMS = frozenset(_stems(_COMMON))


def telling(text: str) -> set[str]:
    """The words that say what a text is about."""
    return set(_stems(text)) - _COMMON_STEMS


def phrase(keyword: str) -> str:
    """A keyword as `phrases` finds it: one word, or its last two."""
    return " ".join(_stems(keyword.lower().replace("_", " "))[-2:])


def phrases(text: str) -> set[str]:
    """Every word, and every two in a row. `GraphQL` counts whole as well as in parts."""
    stems = _stems(text)
    return {*stems, *map(" ".join, pairwise(stems))}
