"""Vectors by content and model: made once, kept in SQLite, and compared in memory."""

import asyncio
import json
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from aicode.config.database import Database
from aicode.context.search.encoder import Encoder, Vectors, unit

Integers = NDArray[np.int64]
BATCH = 16


class VectorCache:
    def __init__(self, database: Database, encoder: Encoder) -> None:
        self._database, self._encoder = database, encoder
        self._blocks: list[Vectors] = []
        """As they were read. Joining them would copy them all for each new one."""
        self._digests: Integers = np.empty(0, np.int64)
        self._order: Integers = np.empty(0, np.int64)

    async def rows(self, digests: Integers) -> Integers:
        """Where each stands in the answer of `closeness`, or -1 if it has no vector yet."""
        rows = self._held(digests)
        if not (unread := np.unique(digests[rows < 0])).size:
            return rows
        sql = "SELECT digest, vector FROM json_each(?) CROSS JOIN vectors ON digest = value AND model = ?"
        if found := await self._database.run(sql, json.dumps(unread.tolist()), self._encoder.key):
            packed = np.frombuffer(b"".join(vector for _, vector in found), np.int8).reshape(len(found), -1)
            self._blocks.append(unit(packed.astype(np.float32)))
            self._digests = np.concatenate([self._digests, np.array([digest for digest, _ in found], np.int64)])
            self._order = np.argsort(self._digests, kind="stable")
        return self._held(digests)

    async def make(self, texts: Mapping[int, Sequence[str]], writing: asyncio.Lock) -> None:
        """Takes a batch by digest, each as the parts to average. It is kept at once, so work can stop anywhere."""
        if not texts:
            return
        vectors = await asyncio.to_thread(self._means, list(texts.values()))
        # A byte for each number is a quarter of the reading, and moves a cosine by about 0.001.
        packed = np.rint(vectors * 127 / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
        rows = [(digest, self._encoder.key, row.tobytes()) for digest, row in zip(texts, packed, strict=True)]
        sql = f"INSERT OR IGNORE INTO vectors VALUES {', '.join(['(?, ?, ?)'] * len(rows))}"
        async with writing:
            await self._database.run(sql, *(value for row in rows for value in row))

    def closeness(self, text: str) -> Vectors:
        """Of each row to the text: about 0 for an unrelated one, and 1 for the same, whatever the model."""
        [vector], chance = self._encoder.encode([text]), self._encoder.chance
        cosines: Vectors = np.concatenate([np.empty(0, np.float32), *(block @ vector for block in self._blocks)])
        return (cosines - np.float32(chance)) / np.float32(1 - chance)

    def _means(self, groups: list[Sequence[str]]) -> Vectors:
        vectors = self._encoder.encode([part for parts in groups for part in parts])
        return np.add.reduceat(vectors, np.cumsum([0, *map(len, groups[:-1])]))

    def _held(self, digests: Integers) -> Integers:
        if not self._digests.size:
            return np.full(len(digests), -1)
        places = np.searchsorted(self._digests[self._order], digests).clip(max=len(self._order) - 1)
        rows = self._order[places]
        return np.where(self._digests[rows] == digests, rows, -1)


def best(scores: Vectors, limit: int, floor: float) -> Integers:
    """The places of the highest scores, in order."""
    above = np.flatnonzero(scores >= floor)
    if len(above) > limit:
        above = above[np.argpartition(-scores[above], limit)[:limit]]
    return above[np.argsort(-scores[above], kind="stable")]
