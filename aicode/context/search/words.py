"""The words of a text that say what it is about, as stems."""

import re
from functools import lru_cache
from itertools import pairwise

from aicode.context.search.tokens import terms

_ENDING = re.compile(r"(?<=\w{3})(?:ations?|at(?:e[sd]?|ing)|ions?|ments?|ings?|ie[sd]|e[sd]?|(?<![su])s|y)$")
_DOUBLED = re.compile(r"(?<=\w\w)([^\Wls])\1$")
_WORD = re.compile(r"\w+(?:[.+-]\w+)*")
_MARK_OF_A_NAME = re.compile(r"_|\w\w[.+]\w|.[A-Z]|[a-z]\d")
_ENGLISH = """
    about above after again all also always am another any anything back because been before behind being below
    between both but can cannot could did do does doing done down during each either else even ever every few first
    get give go goes got had has have he her here his how however instead into its just keep last less let like made
    many may me might more most much must my need never new next no none nor not nothing now off old once one only
    other our out over own per please rather same see she should so some someone something still such sure take than
    their them then there these they thing those though three through too two under unless until up upon us very via
    want was way we well were what when whenever where whether which while who whose why will within without would
    yes yet you your
"""
_INFLECTED = "get give going keep let like need other see take thing want way"
_PROGRAMMING = """
    add allow ask assert block broke broken bug change check class code correct create ensure error existing
    expected fail failure false feature file fix function handle help implement improve issue make method module
    pass problem project refactor remove result review run set show skill support task test true try update use user
    using value work write wrong cpp css go html java js json md py rs src ts tsx txt
"""
"""Words of any sentence, and those of any programming task."""


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", word.replace("isation", "ization"), count=1))


def stems(text: str) -> list[str]:
    return list(map(_stem, terms(text).split()))


# Filler goes by its spelling. By stem, `during` would take `duration` with it, `not` `notes`, and `them` `theme`.
_FILLER, _COMMON = frozenset(_ENGLISH.split()), frozenset(stems(_INFLECTED + _PROGRAMMING))


def without_filler(text: str) -> str:
    """Its terms, less those of any sentence, unless there are no others."""
    return " ".join(term for term in terms(text).split() if term not in _FILLER) or text


def telling(text: str) -> set[str]:
    """Its subject. "Fix the failing test" has none."""
    return {_stem(term) for term in terms(text).split() if term not in _FILLER and not term.isdigit()} - _COMMON


def names(text: str) -> set[str]:
    """Words that are meant to the letter, in lower case: `pg_config`, `KeyError`, `TOTP`, `robots.txt`."""
    return {word.lower() for word in _WORD.findall(text) if _MARK_OF_A_NAME.search(word)}


def phrase(keyword: str) -> str:
    """A keyword as `phrases` finds it: one word, or its last two."""
    return " ".join(stems(keyword.lower().replace("_", " "))[-2:])


def phrases(text: str) -> set[str]:
    """Every word, and every two in a row. `GraphQL` counts whole as well as in parts."""
    found = stems(text)
    return {*found, *map(" ".join, pairwise(found))}
