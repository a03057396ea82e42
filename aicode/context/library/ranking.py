"""Ranks entries for a task by BM25 and by globs, with no model."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from aicode.context.code.ignore import rules_for
from aicode.context.library.entry import Entry
from aicode.context.search import words

FITS = 0.7
"""Scores are scaled so that a keyword which no other entry has is worth 1, in a short task."""

_DESCRIPTION_WORD = 0.25
_ONLY_DESCRIPTION_WORD = 0.4  # in an entry with no keywords
_MOST_FROM_DESCRIPTION = 0.5  # in one with keywords, where a description alone is never enough
_GLOB = 0.3
_SHORT_TASK, _SHORT_DESCRIPTION = 25, 15  # in words. Longer texts meet more by chance.
_READ = 8000
_BRACES = re.compile(r"\{([^{}]*)\}")
_MOST_BRACES = 3


class Match(NamedTuple):
    entry: Entry
    score: float

    @property
    def fits(self) -> bool:
        return self.score >= FITS


def rank(entries: Sequence[Entry], task: str, files: Sequence[str] = (), *, least: float = 0) -> list[Match]:
    """Those that match at all and score `least` or more, best first. `files` are the ones that the task concerns."""
    entries = [entry for entry in entries if entry.automatic]
    phrases, telling = words.phrases(task[:_READ]), words.telling(task[:_READ])
    keywords = [{words.phrase(keyword) for keyword in (entry.name, *entry.keywords)} for entry in entries]
    described = [
        words.telling(f"{entry.name} {entry.description}".lower()) - own
        for entry, own in zip(entries, keywords, strict=True)
    ]
    dilution = _dilution(telling, _SHORT_TASK)

    def matches(by_keyword: Sequence[float], by_word: Sequence[float]) -> list[Match]:
        by_word = [score / _dilution(own, _SHORT_DESCRIPTION) for score, own in zip(by_word, described, strict=True)]
        scores = [_score(*each, dilution, files) for each in zip(entries, by_keyword, by_word, strict=True)]
        return [match for match in map(Match, entries, scores) if match.score and match.score >= least]

    # A term is worth 1 at most. Most tasks fit nothing even so, and are spared the loading of numpy.
    if not matches([len(own & phrases) for own in keywords], [len(own & telling) for own in described]):
        return []
    found = matches(_bm25(keywords, phrases), _bm25(described, telling))
    return sorted(found, key=lambda match: (-match.score, match.entry.name))


def _dilution(found: set[str], short: int) -> float:
    return math.sqrt(max(len(found) / short, 1))


def _score(entry: Entry, by_keyword: float, by_word: float, dilution: float, files: Sequence[str]) -> float:
    beside_keywords = min(by_word * _DESCRIPTION_WORD, _MOST_FROM_DESCRIPTION)
    score = (by_keyword + (beside_keywords if entry.keywords else by_word * _ONLY_DESCRIPTION_WORD)) / dilution
    if entry.kind == "rule":  # a rule holds for its files whatever the task is, and for all files if it names none
        score += covers(entry, files) if entry.globs or entry.keywords else 1
    elif score and covers(entry, files):
        score += _GLOB
    return round(score, 3)


def _bm25(documents: list[set[str]], query: set[str]) -> list[float]:
    """In units of a term that only one document has. Length is no fault in a list of keywords, so `b` is 0."""
    if not (shared := sorted(query & set().union(*documents))):
        return [0.0] * len(documents)
    from rank_bm25 import BM25Plus

    scores = BM25Plus([[*document] for document in documents], b=0, delta=0).get_scores(shared)
    return [float(score) / math.log(len(documents) + 1) for score in scores]


def covers(entry: Entry, files: Sequence[str]) -> bool:
    if not (entry.globs and files):
        return False
    rules = rules_for("\n".join(expanded_globs(entry)))
    steps = [(path[: part.end()], part[0]) for path in files for part in re.finditer(r"[^/]+/?", path)]
    return any(rules.ignores(path, name) for path, name in steps)


def expanded_globs(entry: Entry) -> list[str]:
    return [each for glob in entry.globs for each in _expanded(glob.removeprefix("./"))]


def _expanded(glob: str, depth: int = _MOST_BRACES) -> list[str]:
    """`*.{js,ts}` is two globs."""
    if not (depth and (found := _BRACES.search(glob))):
        return [glob]
    choices = (glob[: found.start()] + choice.strip() + glob[found.end() :] for choice in found[1].split(",")[:20])
    return [each for choice in choices for each in _expanded(choice, depth - 1)]
