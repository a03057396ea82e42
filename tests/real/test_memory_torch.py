"""The extra `semantic`. `make test-semantic` gives it an environment that has torch."""

from importlib.util import find_spec

import pytest

from aicode.context.memory.memory import MemoryOptions, open_memory
from aicode.context.search.encoder import load
from benchmarks.memory_recall import MODEL, MODELS

pytestmark = pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the extra `semantic`")
OTHER = str(MODELS / "sentence-transformers%2Fall-MiniLM-L6-v2")


def test_both_runtimes_give_nearly_the_same_vectors():
    texts = ["Retry the payment", "東京 " * 400, "def total(self): return sum(self.items)"]
    assert (load(OTHER).encode(texts) * load(str(MODEL)).encode(texts)).sum(axis=1).min() > 0.95


async def test_another_model_has_vectors_of_its_own():
    for model in (str(MODEL), OTHER):
        async with open_memory("one", None, MemoryOptions(model=model)) as memory:
            node = await memory.add("Failed card payments are retried with an idempotency key", "pattern")
            [hit] = await memory.advice("Bill the credit card again after a timeout")
            assert (hit.node.id, hit.found_by) == (node.id, ("semantic",))
            assert await memory.advice("Add a favicon") == []
            [(vectors,)] = await memory.store.sql("SELECT count(*) FROM vectors")
    assert vectors == 2
