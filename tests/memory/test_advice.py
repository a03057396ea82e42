from aicode.context.memory.memory import open_memory


async def test_advice_is_for_related_tasks_of_the_same_project(tmp_path):
    async with open_memory("a", tmp_path) as memory:
        node = await memory.add("Invoice totals are rounded half to even", "decision")
        await memory.add("Invoice totals were in old.py", "decision", files=["old.py"])
        assert [hit.node.id for hit in await memory.advice("Show the invoice totals")] == [node.id]
        assert await memory.advice("Upgrade the logo") == []
    async with open_memory("b", tmp_path) as memory:
        assert await memory.advice("Show the invoice totals") == []
