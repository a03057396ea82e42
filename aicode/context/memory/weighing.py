"""How much a match is worth. Each side of a search always finds something, if only by chance."""

import math
from collections.abc import Mapping

from aicode.context.memory.model import gist
from aicode.context.search.words import names, stems, telling, without_filler

READ = 4000
"""Characters of a query, and of a text that it is compared with."""
# These were chosen on half of the cases in benchmarks/memory_cases.py.
_WHOLE_MATCH = 2
_POWER = 3
_SHARE_OF_TOPICS = 0.15
_SHARE_OF_BEST, _CLOSE_ENOUGH = 0.8, 0.5


def votes(query: str, texts: Mapping[int, str]) -> dict[int, float]:
    """For matches by keyword, where one by meaning has 1: little for one word among many, most for all or a name."""
    wanted, exact = set(stems(without_filler(query))), names(query)

    def share(text: str) -> float:
        if any(name in text.lower() for name in exact):
            return 1
        return max(len(wanted.intersection(stems(text[:READ]))), 1) / max(len(wanted), 1)

    return {number: _WHOLE_MATCH * share(text) ** _POWER for number, text in texts.items()}


def on_topic(task: str, texts: Mapping[int, str]) -> list[int]:
    """BM25 scores say nothing across queries, so this asks how much of their subjects the two texts share."""
    wanted = telling(task)
    subjects = {number: telling(gist(text[:READ])) for number, text in texts.items()}
    return [
        number
        for number, found in subjects.items()
        if len(wanted & found) >= max(min(2, len(wanted)), _SHARE_OF_TOPICS * math.sqrt(len(wanted) * len(found)))
    ]


def near_the_best(closeness: Mapping[int, float]) -> dict[int, float]:
    """Beside a memory that fits well, one that is merely in the same field is padding."""
    least = min(_SHARE_OF_BEST * max(closeness.values(), default=0), _CLOSE_ENOUGH)
    return {number: value for number, value in closeness.items() if value >= least}
