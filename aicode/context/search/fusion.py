"""Joins rankings whose scores cannot be compared."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item", bound=Hashable)
Name = TypeVar("Name")
_DAMPING = 10


class Fused(NamedTuple, Generic[Item, Name]):
    item: Item
    score: float
    found_by: tuple[Name, ...]


def fuse(rankings: Mapping[Name, Sequence[Item] | Mapping[Item, float]]) -> list[Fused[Item, Name]]:
    """By reciprocal rank, best first. A mapping gives each of its votes a weight. The first ranking settles a tie."""
    scores: dict[Item, float] = defaultdict(float)
    finders: dict[Item, tuple[Name, ...]] = defaultdict(tuple)
    for name, ranking in rankings.items():
        for rank, item in enumerate(ranking, 1):
            scores[item] += (ranking[item] if isinstance(ranking, Mapping) else 1) / (_DAMPING + rank)
            finders[item] += (name,)
    return sorted((Fused(item, score, finders[item]) for item, score in scores.items()), key=lambda each: -each.score)
