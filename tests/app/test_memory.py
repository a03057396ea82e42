"""The explorer's memory."""

import pytest

from aicode.context.memory.memory import open_memory
from aicode.engines.workspace.checkout import Checkout
from tests.app.shop import SHOP, exploring

MISTAKE = "Totals were [bold]rounded[/] twice"


@pytest.fixture
async def memory(quick):
    quick.write(SHOP)
    async with open_memory(Checkout.around(quick.root).project, quick.root) as memory:
        mistake = await memory.add(MISTAKE, "mistake")
        await memory.link(mistake, "fixed_by", await memory.add("Do it once", "pattern", files=["prices.py"]))
        await memory.add("Ship on Fridays", "decision")
        yield memory


async def test_search_walk_to_a_file_in_the_code_graph_and_switch_back(quick, memory):
    async with exploring(quick) as user:
        await user.type("m")
        await user.sees("4 nodes", "Ship on Fridays", "Added")
        await user.type("/tota\n")
        await user.sees(MISTAKE, "keyword", "By keyword only", "─fixed_by─▶ pattern Do it once")
        await user.type("\n")
        await user.sees("─references─▶ file prices.py", "◀─fixed_by─")
        await user.type("H")
        await user.sees("─fixed_by─▶")
        await user.type("L\n")
        await user.sees("┃ prices.py", "def rounded(amount):")
        await user.type("m")
        await user.sees("─references─▶")
        await user.press("escape", "escape")
        await user.sees("What should be done?")


async def test_filter_edit_forget_and_see_what_others_add(quick, memory):
    async with exploring(quick, (80, 24)) as user:
        await user.type("mFdecis\n")
        await user.sees("only decision")
        await user.type("e only\n")
        await user.until(lambda: "Ship on Fridays only" in user.screen and "Save" not in user.screen)
        [edited] = await memory.newest(limit=1)
        assert [version.text for version in await memory.versions(edited)] == ["Ship on Fridays"]
        await user.type("d")
        await user.sees("Forget this decision?")
        await user.type("\n")
        await user.sees("Nothing matches")
        assert (await memory.search("Fridays")).hits == []
        await memory.add("Never on Mondays", "decision")
        await user.sees("Never on Mondays")
