"""The memory at 100,000 nodes.

Texts are passages of the standard library's source, so that words are as unevenly common as real ones. Only the first
256 vectors are the model's; the rest are those with noise, which costs a search the same.
"""

import asyncio
import random
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles

import numpy as np

from aicode.context.memory.memory import Memory, MemoryOptions, open_memory
from aicode.context.memory.model import Filter, Node
from aicode.context.search.encoder import load
from aicode.engines.workspace.checkout import Checkout
from benchmarks.common import Figure, scratch_project
from benchmarks.memory_cases import CASES
from benchmarks.memory_recall import MODEL

COUNT, WORDS = 100_000, 40
OPTIONS = MemoryOptions(model=str(MODEL))


def passages() -> list[str]:
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    words = [word for file in files for word in file.read_text(errors="replace").split()]
    starts = random.Random(0).sample(range(len(words) - WORDS), COUNT)
    return [" ".join(words[start : start + WORDS]) for start in starts]


async def fill(project: str) -> None:
    texts, encoder, noise = passages(), load(OPTIONS.model), np.random.default_rng(0)
    types = ("task", "mistake", "pattern", "preference")
    async with open_memory(project, None) as memory, memory.store.transaction():
        store, real = memory.store, encoder.encode(texts[:256])
        await store.put(Node(id=f"{n:x}", type=types[n % 4], text=t, confirmed="user") for n, t in enumerate(texts))
        rows = [
            (digest, encoder.key, ((real[n % 256] + noise.normal(0, 0.02, 384)) * 300).astype(np.int8).tobytes())
            for n, (digest,) in enumerate(await store.sql("SELECT DISTINCT digest FROM nodes ORDER BY 1"))
        ]
        await store.database.connection.executemany("INSERT INTO vectors VALUES (?, ?, ?)", rows)


async def timed(memory: Memory, task: str, only: Filter) -> float:
    started = time.perf_counter()
    found = await memory.search(task, only)
    assert found.hits and not found.notices
    return 1000 * (time.perf_counter() - started)


async def warm(project: str) -> list[Figure]:
    tasks = [task for _, _, task in CASES]
    async with open_memory(project, None, OPTIONS) as memory:
        started = time.perf_counter()
        await memory.advice(tasks[0])
        first = time.perf_counter() - started
        await timed(memory, tasks[0], Filter())
        plain = [await timed(memory, task, Filter()) for task in tasks]
        filtered = [await timed(memory, task, Filter(types=("mistake",))) for task in tasks]
        after_adding = []
        for task in tasks[:9]:
            node = await memory.add(task, "task")
            after_adding.append(await timed(memory, task, Filter()))
        started = time.perf_counter()
        await memory.forget([node])
        forgetting = time.perf_counter() - started
    return [
        Figure("hybrid query, warm, median", median(plain), "ms", at_most=50),
        Figure("hybrid query, warm, 95th percentile", quantiles(plain, n=20)[-1], "ms"),
        Figure("hybrid query for one type, warm, median", median(filtered), "ms", at_most=50),
        Figure("the first hybrid query after an add", median(after_adding), "ms"),
        Figure("the first advice, which reads every vector", first, "s"),
        Figure("forgetting one memory", forgetting, "s"),
    ]


def seconds(command: Callable[[str], object]) -> float:
    def once(task: str) -> float:
        started = time.perf_counter()
        command(task)
        return time.perf_counter() - started

    return median(once(task) for _, _, task in CASES[:9])


def measure() -> list[Figure]:
    with scratch_project() as project:
        name = Checkout.around(project.root).project
        asyncio.run(fill(name))
        floor = "aicode --version", seconds(lambda _: project.aicode("--version"))
        cold = seconds(lambda task: project.aicode("memory", "search", "--keyword", task))
        project.configure(memory={"model": OPTIONS.model})
        configured = seconds(lambda task: project.aicode("memory", "search", "--keyword", task))
        return [
            Figure("cold `memory search --keyword`", cold, "s", beside=floor, at_most=0.3),
            Figure("the same, when the config has a `memory` section", configured, "s", at_most=0.3),
            *asyncio.run(warm(name)),
        ]
