"""Hybrid search, and the stricter kind of it that gives advice."""

from __future__ import annotations

import asyncio
import math
from typing import TYPE_CHECKING

from aicode.config.memory_options import MemoryOptions
from aicode.context.memory.keyword import by_keyword
from aicode.context.memory.model import Filter, Found, Hit, Mode, Node, Side, gist
from aicode.context.memory.notes import read_notes
from aicode.context.memory.store import Store
from aicode.context.search.fusion import fuse
from aicode.context.search.models import NoModel, Progress, needs_present
from aicode.context.search.stems import topics
from aicode.text import counted

if TYPE_CHECKING:
    from aicode.context.memory.meaning import Meaning

_CANDIDATES = 50
_LONGEST_QUERY = 4000
_EMBEDDING_SECONDS = 0.25
_SEARCH_FLOOR = 0.12
# These two were chosen on half of the cases in benchmarks/memory_cases.py.
_ADVICE_FLOOR = 0.31
_SHARE_OF_TOPICS = 0.15


class Searcher:
    def __init__(self, store: Store, options: MemoryOptions) -> None:
        self._store, self._options = store, options
        self._meaning: Meaning | None = None

    async def search(self, text: str, only: Filter, mode: Mode, limit: int) -> Found:
        rankings, notices = await self._rank(text, only, mode, max(limit, _CANDIDATES), _SEARCH_FLOOR)
        fused = fuse(rankings)[:limit]
        nodes = await self._store.numbered(each.item for each in fused)
        return Found([Hit(nodes[item], sides, score) for item, score, sides in fused if item in nodes], notices)

    async def advise(self, task: str, limit: int) -> Found:
        if not topics([task[:_LONGEST_QUERY]])[0]:  # "fix the failing test" is about nothing in particular
            return Found([], [])
        rankings, notices = await self._rank(task, Filter(confirmed=True), "hybrid", _CANDIDATES, _ADVICE_FLOOR)
        nodes = await self._store.numbered({number for ranking in rankings.values() for number in ranking})
        nodes = {number: node for number, node in nodes.items() if not node.stale}
        rankings = {side: [number for number in ranking if number in nodes] for side, ranking in rankings.items()}
        rankings["keyword"] = _on_topic(task, {number: nodes[number] for number in rankings.get("keyword", [])})
        hits: dict[str, Hit] = {}
        for number, score, sides in fuse(rankings):  # the same lesson may have been learned twice
            hits.setdefault(nodes[number].text, Hit(nodes[number], sides, score))
        return Found(list(hits.values())[:limit], notices)

    async def embed(self, seconds: float, progress: Progress | None) -> int:
        await read_notes(self._store, self._options.notes)
        return await (await self._load()).catch_up(Filter(), seconds, progress)

    async def _rank(
        self, text: str, only: Filter, mode: Mode, limit: int, floor: float
    ) -> tuple[dict[Side, list[int]], list[str]]:
        store, text = self._store, text.strip()[:_LONGEST_QUERY]
        notices = await read_notes(store, self._options.notes)
        where, values = store.where(only)
        if not (text and await store.sql(f"SELECT 1 FROM nodes n WHERE {where} LIMIT 1", *values)):
            return {}, notices
        if mode == "keyword" or (mode == "hybrid" and not self._options.model):
            return {"keyword": await by_keyword(store, text, only, limit)}, notices
        try:
            meaning = await self._load()
        except NoModel as error:
            if mode == "semantic":
                raise
            return {"keyword": await by_keyword(store, text, only, limit)}, [*notices, f"By keyword only. {error}"]
        if waiting := await meaning.catch_up(only, _EMBEDDING_SECONDS):
            notices.append(f"By keyword only for {counted(waiting, 'node')}. To embed the rest: aicode memory index")
        nearest = meaning.nearest(text.rstrip("*"), only, limit, floor)
        if mode == "semantic":
            return {"semantic": await nearest}, notices
        by_meaning, by_words = await asyncio.gather(nearest, by_keyword(store, text, only, limit))
        return {"semantic": by_meaning, "keyword": by_words}, notices

    async def _load(self) -> Meaning:
        if not self._meaning:
            needs_present(self._options.model)  # first, since numpy takes longer to import than a search by keyword
            self._meaning = await asyncio.to_thread(_meaning_for, self._store, self._options.model)
        return self._meaning


def _meaning_for(store: Store, model: str) -> Meaning:
    from aicode.context.memory.meaning import Meaning
    from aicode.context.search.encoder import load

    return Meaning(store, load(model))


def _on_topic(task: str, nodes: dict[int, Node]) -> list[int]:
    """BM25 scores say nothing across queries, so this asks how much of their subjects the two texts share."""
    wanted, *others = topics([text[:_LONGEST_QUERY] for text in (task, *(gist(n.text) for n in nodes.values()))])
    return [
        number
        for number, found in zip(nodes, others, strict=True)
        if len(wanted & found) >= max(min(2, len(wanted)), _SHARE_OF_TOPICS * math.sqrt(len(wanted) * len(found)))
    ]
