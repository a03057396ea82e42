import asyncio
import subprocess
import sys

import pytest

from aicode.context.memory.memory import MemoryOptions, open_memory
from aicode.context.memory.model import BROKE, Node, mistake_text
from aicode.context.memory.weighing import votes
from aicode.context.search.fusion import fuse

ROUNDING = "Invoice totals are rounded half to even"


async def advised(memory, task):
    return [hit.node.text for hit in await memory.advice(task)]


async def test_advice_stays_in_its_project_unless_it_is_global(memory, tmp_path):
    await memory.add(ROUNDING, "decision")
    await memory.add("Show invoice totals in euros", "preference", scope="global")
    assert len(await advised(memory, "Print the invoice total")) == 2
    async with open_memory("two", tmp_path) as other:
        assert await advised(other, "Print the invoice total") == ["Show invoice totals in euros"]


@pytest.mark.parametrize(
    "task",
    ["Upgrade the logo", "Fix the failing test", "Add a check that was broken", "Email the invoice to Ann", "", '"*'],
)
async def test_an_unrelated_task_gets_nothing(memory, task):
    await memory.add(mistake_text(f"{BROKE}test_total: assert 1 == 2", "Add invoice totals", "Rounded."), "mistake")
    assert await advised(memory, task) == []


async def test_a_long_task_needs_more_than_two_words_in_common(memory):
    await memory.add(f"{ROUNDING}, by the ledger service, after currency conversion and before tax", "decision")
    assert await advised(memory, "invoice tax " + " ".join(f"topic{number}" for number in range(50))) == []


async def test_what_an_agent_adds_is_advice_only_once_the_user_confirms_it(memory):
    node = await memory.add(ROUNDING, "decision", by="agent")
    assert await advised(memory, "invoice totals") == []
    await memory.edit(node)
    assert await advised(memory, "invoice totals") == [ROUNDING]
    assert await memory.versions(node) == []


async def test_a_memory_is_stale_while_all_its_files_are_gone(memory, tmp_path):
    node = await memory.add(ROUNDING, "decision", files=["a.py", "b.py"])
    assert node.stale
    assert await advised(memory, "invoice totals") == []
    assert (await memory.stats()).stale == 3
    (tmp_path / "b.py").touch()
    assert await advised(memory, "invoice totals") == [ROUNDING]
    assert (await memory.stats()).stale == 1


async def test_advice_records_its_use_and_says_that_the_model_is_missing(memory):
    node = await memory.add(ROUNDING, "decision")
    [hit] = await memory.advice("rounding of invoices")
    assert hit.found_by == ("keyword",)
    assert (await memory.get(node.id)).uses == 1
    assert "By keyword only" in memory.notices[0]


async def test_common_words_count_again_when_the_rare_ones_are_another_project_s(memory, tmp_path, monkeypatch):
    monkeypatch.setattr("aicode.context.memory.keyword._MOST_SCORED", 2)
    await memory.store.put(Node(id=f"n{number}", type="task", text=f"invoice {number}") for number in range(5))
    async with open_memory("two", tmp_path) as other:
        await other.add("zebra", "concept")
    assert len((await memory.search("zebra invoice")).hits) == 5


async def test_writers_in_one_process_take_turns(memory):
    await asyncio.gather(*(memory.add(f"invoice {number}", "task", files=["a.py"]) for number in range(10)))
    assert (await memory.stats()).by_type == {"task": 10, "file": 1}


def test_an_empty_memory_loads_no_model(tmp_path):
    script = f"""
import asyncio, sys
from aicode.context.memory.memory import MemoryOptions, open_memory
async def main():
    async with open_memory("one", None, MemoryOptions(model={str(tmp_path)!r})) as memory:
        assert await memory.advice("anything at all") == []
asyncio.run(main())
assert not {{"numpy", "pydantic", "huggingface_hub"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


async def test_a_folder_that_is_no_model_leaves_search_by_keyword(tmp_path):
    (tmp_path / "model.onnx").write_text("not a model")
    async with open_memory("one", None, MemoryOptions(model=str(tmp_path))) as memory:
        await memory.add(ROUNDING, "decision")
        assert await advised(memory, "invoice totals") == [ROUNDING]
        assert "Cannot load the model" in memory.notices[0]


@pytest.mark.parametrize(
    ("query", "wins"),
    [("ledger", True), ("why is pg_config missing at night", True), ("print a ledger for the new auditor", False)],
)
def test_a_match_by_keyword_beats_the_closest_meaning_only_if_it_is_no_chance(query, wins):
    fused = fuse({"semantic": [1, 3], "keyword": votes(query, {2: "The ledger needs PG_CONFIG"})})
    assert [each.item for each in fused] == ([2, 1, 3] if wins else [1, 3, 2])


async def test_a_global_memory_shows_no_other_project_s_file(memory, tmp_path):
    [link] = await memory.links(await memory.add("Local", "concept", files=["merger_plans.py"]))
    node = await memory.add(ROUNDING, "decision", scope="global")
    await memory.link(node, "references", link.node)
    async with open_memory("two", tmp_path) as other:
        assert (await other.get(node.id)).files == ()
        assert await advised(other, "invoice totals") == [ROUNDING]
