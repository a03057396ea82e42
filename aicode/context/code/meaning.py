"""Ranks files for a task by the meaning of their symbols, and fuses that with the ranking by keyword."""

import asyncio
import sqlite3
from collections import defaultdict
from contextlib import closing
from itertools import groupby
from pathlib import Path

import numpy as np

from aicode.config.database import Damaged, Database
from aicode.config.paths import cache_folder, folder_id
from aicode.context.code.database import discard
from aicode.context.code.graph import CodeGraph
from aicode.context.code.query import nodes
from aicode.context.search.encoder import Encoder
from aicode.context.search.fusion import Fused, fuse
from aicode.context.search.models import VECTORS, Progress
from aicode.context.search.tokens import digest
from aicode.context.search.vectors import BATCH, VectorCache, best

_CANDIDATES = 300
_FILES = 50
_SOURCE = 600  # characters


async def locate(
    graph: CodeGraph, task: str, encoder: Encoder, limit: int, progress: Progress
) -> list[Fused[str, str]]:
    """The first call embeds every symbol of the code, and can be stopped and taken up again."""
    store = cache_folder() / "vectors" / f"{folder_id(graph.root)}.db"
    store.parent.mkdir(parents=True, exist_ok=True)
    symbols, depth = _symbols(graph), max(limit, _FILES)
    try:
        by_meaning = await _files_near(task, symbols, store, encoder, progress)
    except Damaged:
        discard(store)
        by_meaning = await _files_near(task, symbols, store, encoder, progress)
    by_words = [file for file, _ in graph.locate(task, limit=depth)]
    return fuse({"keyword": by_words, "semantic": by_meaning[:depth]})[:limit]


def _symbols(graph: CodeGraph) -> list[tuple[str, str]]:
    """The file and the text of each. Tests and docs repeat a task's words, so keywords find those well enough."""
    with closing(sqlite3.connect(graph.store)) as db:
        kinds = nodes.as_list(["file", *nodes.SYMBOLS])
        found = nodes.select(db, f"f.role = 'code' AND n.kind {nodes.IN_LIST} ORDER BY f.path", kinds)
    symbols = []
    for file, group in groupby(found, key=lambda node: node.file):
        members = list(group)
        lines = graph.source(members[0]._replace(line=1, end_line=max(node.end_line for node in members))).split("\n")
        for node in members:
            source = " ".join(" ".join(lines[node.line - 1 : min(node.end_line, node.line + 40)]).split())
            symbols.append((file, f"{node.id}\n{source[:_SOURCE]}"))
    return symbols


async def _files_near(
    task: str, symbols: list[tuple[str, str]], store: Path, encoder: Encoder, progress: Progress
) -> list[str]:
    digests = np.array([digest(text) for _, text in symbols], np.int64)
    async with Database.open(store, [VECTORS], 10) as database:
        vectors, alone = VectorCache(database, encoder), asyncio.Lock()
        missing = np.flatnonzero(await vectors.rows(digests) < 0).tolist()
        for start in range(0, len(missing), BATCH):
            batch = missing[start : start + BATCH]
            await vectors.make({int(digests[place]): [symbols[place][1]] for place in batch}, alone)
            progress("Embedding symbols", start + len(batch), len(missing))
        rows = await vectors.rows(digests)
        if missing:  # some of the old ones are kept, for a switch back to another branch
            sql = f"DELETE FROM vectors WHERE (SELECT count(*) FROM vectors) > ? AND digest NOT {nodes.IN_LIST}"
            await database.run(sql, 3 * len(digests), nodes.as_list(digests.tolist()))
    closeness, scores = vectors.closeness(task)[rows], defaultdict(list)
    for place in best(closeness, _CANDIDATES, 0):
        scores[symbols[place][0]].append(closeness[place])
    return sorted(scores, key=lambda file: -sum(score * 0.5**rank for rank, score in enumerate(scores[file][:3])))
