"""Hybrid search, and the stricter kind of it that gives advice."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from aicode.config.memory_options import MemoryOptions
from aicode.context.memory import weighing
from aicode.context.memory.keyword import by_keyword
from aicode.context.memory.model import Filter, Found, Hit, Mode, Node, Side, file_node
from aicode.context.memory.notes import read_notes
from aicode.context.memory.store import IN_LIST, Store
from aicode.context.search.fusion import fuse
from aicode.context.search.models import NoModel, Progress, needs_present
from aicode.context.search.words import telling
from aicode.text import counted, plain

if TYPE_CHECKING:
    from aicode.context.memory.meaning import Meaning

_CANDIDATES = 50
_EMBEDDING_SECONDS = 0.25
_SEARCH_FLOOR = 0.12
_ADVICE_FLOOR = 0.31  # chosen on half of the cases in benchmarks/memory_cases.py


class Searcher:
    def __init__(self, store: Store, options: MemoryOptions) -> None:
        self._store, self._options = store, options
        self._meaning: Meaning | None = None

    async def search(self, text: str, only: Filter, mode: Mode, limit: int) -> Found:
        text = text.strip()[: weighing.READ]
        near, worded, notices = await self._rank(text, only, mode, max(limit, _CANDIDATES), _SEARCH_FLOOR)
        nodes = await self._store.numbered({*near, *worded})
        texts = {number: nodes[number].text for number in worded if number in nodes}
        # With nothing to weigh them against, they stay in the order of BM25.
        return Found(_fused(nodes, near, weighing.votes(text, texts) if near else worded)[:limit], notices)

    async def advise(self, task: str, files: Sequence[str]) -> Found:
        found = await self._fitting(task.strip()[: weighing.READ])
        hits = found.hits + [Hit(node, (), 0) for node in await self._about(files) if not node.stale]
        once: dict[str, Hit] = {}
        for hit in sorted(hits, key=lambda hit: set(hit.node.files).isdisjoint(files)):
            once.setdefault(hit.node.text, hit)  # the same lesson may have been learned twice
        return Found(list(once.values()), found.notices)

    async def embed(self, seconds: float, progress: Progress | None) -> int:
        await read_notes(self._store, self._options.notes)
        return await (await self._load()).catch_up(Filter(), seconds, progress)

    async def _fitting(self, task: str) -> Found:
        if not telling(task):
            return Found([], [])
        near, worded, notices = await self._rank(task, Filter(confirmed=True), "hybrid", _CANDIDATES, _ADVICE_FLOOR)
        nodes = await self._store.numbered({*near, *worded})
        nodes = {number: node for number, node in nodes.items() if not node.stale}
        near = weighing.near_the_best({number: near[number] for number in near if number in nodes})
        worded = weighing.on_topic(task, {number: nodes[number].text for number in worded if number in nodes})
        return Found(_fused(nodes, near, worded), notices)

    async def _about(self, files: Sequence[str]) -> list[Node]:
        """The newest confirmed memories that reference any of them."""
        ids = json.dumps([file_node(plain(path)).id for path in files])
        sources = f"SELECT source FROM edges WHERE target IN (SELECT number FROM nodes WHERE id {IN_LIST})"
        newest = f"n.confirmed != '' AND n.number IN ({sources}) ORDER BY n.updated DESC LIMIT {_CANDIDATES}"
        return await self._store.select(newest, ids)

    async def _rank(
        self, text: str, only: Filter, mode: Mode, limit: int, floor: float
    ) -> tuple[dict[int, float], list[int], list[str]]:
        """The best by meaning, the best by keyword, and what held the search back."""
        store = self._store
        notices = await read_notes(store, self._options.notes)
        where, values = store.where(only)
        if not (text and await store.sql(f"SELECT 1 FROM nodes n WHERE {where} LIMIT 1", *values)):
            return {}, [], notices
        if mode == "keyword" or (mode == "hybrid" and not self._options.model):
            return {}, await by_keyword(store, text, only, limit), notices
        try:
            meaning = await self._load()
        except NoModel as error:
            if mode == "semantic":
                raise
            return {}, await by_keyword(store, text, only, limit), [*notices, f"By keyword only. {error}"]
        if waiting := await meaning.catch_up(only, _EMBEDDING_SECONDS):
            notices.append(f"By keyword only for {counted(waiting, 'node')}. To embed the rest: aicode memory index")
        nearest = meaning.nearest(text.rstrip("*"), only, limit, floor)
        if mode == "semantic":
            return await nearest, [], notices
        by_meaning, by_words = await asyncio.gather(nearest, by_keyword(store, text, only, limit))
        return by_meaning, by_words, notices

    async def _load(self) -> Meaning:
        if not self._meaning:
            needs_present(self._options.model)  # first, since numpy takes longer to import than a search by keyword
            self._meaning = await asyncio.to_thread(_meaning_for, self._store, self._options.model)
        return self._meaning


def _meaning_for(store: Store, model: str) -> Meaning:
    from aicode.context.memory.meaning import Meaning
    from aicode.context.search.encoder import load

    return Meaning(store, load(model))


def _fused(nodes: dict[int, Node], near: dict[int, float], worded: list[int] | dict[int, float]) -> list[Hit]:
    rankings: dict[Side, list[int] | dict[int, float]] = {"semantic": list(near), "keyword": worded}
    return [Hit(nodes[number], sides, score) for number, score, sides in fuse(rankings) if number in nodes]
