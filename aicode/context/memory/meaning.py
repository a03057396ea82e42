"""The side of a search that goes by meaning: the nodes' vectors, made as they are needed."""

import asyncio
import json
import time

import numpy as np

from aicode.context.memory.model import Filter, facets
from aicode.context.memory.store import Store
from aicode.context.search.encoder import Encoder
from aicode.context.search.models import Progress
from aicode.context.search.vectors import BATCH, Integers, VectorCache, best

_MOST_FILTERS = 16


class _Candidates:
    """The nodes that pass one filter, newest first."""

    def __init__(self, numbers: Integers, digests: Integers) -> None:
        self.numbers, self.digests = numbers, digests
        self.rows: Integers = np.full(len(numbers), -1)

    @property
    def waiting(self) -> Integers:
        return self.numbers[self.rows < 0]


class Meaning:
    def __init__(self, store: Store, encoder: Encoder) -> None:
        self._store, self._vectors = store, VectorCache(store.database, encoder)
        self._known: dict[Filter, _Candidates] = {}
        self._clock = -1

    async def catch_up(self, only: Filter, seconds: float, progress: Progress | None = None) -> int:
        """Make missing vectors for so long. Returns how many are still missing."""
        waiting = (await self._candidates(only)).waiting
        until, done = time.monotonic() + seconds, 0
        while done < len(waiting) and time.monotonic() < until:
            batch = waiting[done : done + BATCH].tolist()
            sql = "SELECT digest, text FROM json_each(?) CROSS JOIN nodes ON number = value"
            texts = {digest: facets(text) for digest, text in await self._store.sql(sql, json.dumps(batch))}
            await self._vectors.make(texts, self._store.writing)
            done += len(batch)
            if progress:
                progress("Embedding memories", done, len(waiting))
        return len(waiting) - done

    async def nearest(self, text: str, only: Filter, limit: int, floor: float) -> dict[int, float]:
        """The numbers of the closest nodes, in order, and how close each is."""
        candidates = await self._candidates(only)
        ready = candidates.rows >= 0
        numbers, rows = candidates.numbers[ready], candidates.rows[ready]
        scores = (await asyncio.to_thread(self._vectors.closeness, text))[rows]
        return {int(numbers[place]): float(scores[place]) for place in best(scores, limit, floor)}

    async def _candidates(self, only: Filter) -> _Candidates:
        clock = await self._store.changes()
        if clock != self._clock or len(self._known) > _MOST_FILTERS:
            self._known, self._clock = {}, clock
        if not (candidates := self._known.get(only)):
            where, values = self._store.where(only)
            # As text, since a Python object for each row would take four times as long.
            sql = "SELECT group_concat(number), group_concat(digest) FROM nodes n INDEXED BY nodes_to_filter"
            [columns] = await self._store.sql(f"{sql} WHERE {where}", *values)
            numbers, digests = (np.fromstring(column or "", np.int64, sep=",")[::-1] for column in columns)
            candidates = self._known[only] = _Candidates(numbers, digests)
        if (missing := candidates.rows < 0).any():
            candidates.rows[missing] = await self._vectors.rows(candidates.digests[missing])
        return candidates
