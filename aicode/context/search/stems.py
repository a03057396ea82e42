"""The words of a text that say what it is about, stemmed as the full-text index stems them."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from aicode.context.search.fulltext import FullText
from aicode.context.search.tokens import terms

_TEXTS = FullText("texts", {"terms": 1})
_ENGLISH = """
    about above after again all also always am another any anything back because been before behind being below between
    both but can cannot could did do does doing done down during each either else even ever every few first get give go
    goes got had has have he her here his how however instead into its just keep last less let like made many may me
    might more most much must my need never new next no none nor not nothing now off old once one only other our out
    over own per please same she should so some someone something still such sure take than their them then there these
    they those though three through too two under unless until up upon us very via want was way we well were what when
    where whether which while who whose why will within without would yes yet you your
"""
_PROGRAMMING = """
    add allow assert block broke broken bug change check class code correct create ensure error expected fail failure
    false feature file fix function handle implement improve issue make method module pass problem project refactor
    remove result review run set show support task test true try update use user value work write wrong
    cpp css go html java js json md py rs src ts tsx txt
"""
"""Words of any sentence, and those of any programming task."""
_FILLER = frozenset(_ENGLISH.split())


def without_filler(text: str) -> str:
    """Its terms, less those of any sentence, unless there are no others."""
    return " ".join(term for term in terms(text).split() if term not in _FILLER) or text


def topics(texts: Sequence[str]) -> list[set[str]]:
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(f"{_TEXTS.create}; CREATE VIRTUAL TABLE stems USING fts5vocab(texts, instance)")
        db.executemany(_TEXTS.insert, enumerate(map(terms, [_ENGLISH + _PROGRAMMING, *texts])))
        found: list[set[str]] = [set() for _ in range(len(texts) + 1)]
        for stem, text in db.execute("SELECT DISTINCT term, doc FROM stems WHERE term GLOB '*[^0-9]*'"):
            found[text].add(stem)
    return [stems - found[0] for stems in found[1:]]
