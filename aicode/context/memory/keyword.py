"""The side of a search that goes by words: BM25 in the full-text index."""

import json

from aicode.context.memory.model import Filter
from aicode.context.memory.store import Store
from aicode.context.search.fulltext import queries_for
from aicode.context.search.words import without_filler

_MOST_SCORED = 12_000


async def by_keyword(store: Store, text: str, only: Filter, limit: int) -> list[int]:
    """The numbers of the best nodes. A `*` at the end stands for the rest of the last word."""
    every = queries_for(without_filler(text))
    if every and text.endswith("*") and text[-2].isalnum():
        every[-1] += "*"
    telling = await _rarest(store, every)
    found = await _best(store, telling, only, limit)
    return found if len(found) == limit or len(telling) == len(every) else await _best(store, every, only, limit)


async def _rarest(store: Store, queries: list[str]) -> list[str]:
    """In a large memory, the commonest words take nearly all of the time, and count for the least."""
    sql = """SELECT value, (SELECT count(*) FROM (SELECT 1 FROM texts WHERE texts MATCH value LIMIT ?))
             FROM json_each(?)"""
    kept, scored = [], 0
    for query, count in sorted(await store.sql(sql, _MOST_SCORED + 1, json.dumps(queries)), key=lambda row: row[1]):
        if scored and scored + count > _MOST_SCORED:
            break
        kept.append(query)
        scored += count
    return kept


async def _best(store: Store, queries: list[str], only: Filter, limit: int) -> list[int]:
    where, values = store.where(only)
    sql = f"""SELECT n.number FROM texts CROSS JOIN nodes n INDEXED BY nodes_to_filter ON n.number = texts.rowid
              WHERE texts MATCH ? AND {where} ORDER BY bm25(texts), n.number DESC LIMIT ?"""
    return [number for (number,) in await store.sql(sql, " OR ".join(queries) or '""', *values, limit)]
