"""How well the memory finds a lesson from a task in other words, on the model-labelled cases."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import product
from statistics import mean

from aicode.context.memory.memory import Memory, MemoryOptions, open_memory
from benchmarks.common import DOWNLOADS, Figure, scratch_project
from benchmarks.memory_cases import CASES, RARE_ALONE, RARE_WITHIN, REWORDED, UNRELATED

MODELS = DOWNLOADS.parent / "embeddings/aicode/models"
MODEL = MODELS / "Xenova%2Fall-MiniLM-L6-v2"
SETS = {"in other words": CASES, "sharing words": REWORDED}
SEARCHES = SETS | {"of one rare word": RARE_ALONE, "around one rare word": RARE_WITHIN}


@asynccontextmanager
async def holding(name: str, cases: list[tuple[str, str, str]], model: str) -> AsyncIterator[Memory]:
    async with open_memory(name, None, MemoryOptions(model=model)) as memory:
        for kind, text, _ in cases:
            await memory.add(text, kind)
        if model:
            await memory.embed()
        yield memory


async def search_figures(half: int = 1) -> list[Figure]:
    """Among all of the memories, for the half of the queries that the weights were not chosen on."""
    figures = []
    async with holding("search", CASES, str(MODEL)) as memory:
        for (name, cases), mode in product(SEARCHES.items(), ("keyword", "semantic", "hybrid")):
            answers = [(text, (await memory.search(task, mode=mode, limit=5)).hits) for _, text, task in cases[half::2]]
            for depth in (1, 5):
                recall = mean(text in [hit.node.text for hit in hits[:depth]] for text, hits in answers)
                what = f"search by {mode}: recall@{depth}, {len(answers)} queries {name}"
                least = (0.6 if cases is CASES else 0.8) if mode == "hybrid" else None
                figures.append(Figure(what, recall, at_least=least))
    return figures


async def advice_figures(half: int = 1) -> list[Figure]:
    """On the half of the cases that the floors were not chosen on."""
    figures = []
    for mode, model in (("hybrid", str(MODEL)), ("keyword", "")):
        async with holding(f"{mode}{half}", CASES[half::2], model) as memory:
            for name, cases in SETS.items():
                given = [(text, {hit.node.text for hit in await memory.advice(t)}) for _, text, t in cases[half::2]]
                right, others = mean(t in texts for t, texts in given), mean(len(texts - {t}) for t, texts in given)
                least = 0.8 if cases is REWORDED else 0.5 if model else None
                figures.append(Figure(f"advice by {mode}: has the memory, tasks {name}", right, at_least=least))
                figures.append(Figure(f"advice by {mode}: other memories in it, tasks {name}", others, at_most=0.3))
            empty = mean([not await memory.advice(task) for task in UNRELATED[half::2]])
            figures.append(Figure(f"advice by {mode}: empty for an unrelated task", empty, at_least=0.8))
    return figures


def measure() -> list[Figure]:
    with scratch_project():
        return [*asyncio.run(search_figures()), *asyncio.run(advice_figures())]
