import threading

import pytest

from aicode.context.code import database
from aicode.context.code.graph import CodeGraph
from aicode.context.code.scan import Scanner
from tests.app.driving import using
from tests.app.shop import SHOP, exploring, popular


@pytest.fixture
def shop(quick):
    quick.write(SHOP)
    return quick


async def test_search_walk_back_forward_leave_and_return_to_a_fresh_graph(shop):
    async with exploring(shop) as user:
        await user.type("/cart.tot")
        await user.sees("┃ Cart.total", "Cart.checkout", "─calls─▶ taxed", "net = rounded")
        await user.type("\nlj")
        await user.sees("It points to: 2/2", "def taxed(amount):")
        await user.type("l")
        await user.sees("Cart.total › taxed")
        await user.type("hh")
        await user.sees("cart.py:7")  # the line of the call
        await user.type("H")
        await user.sees("Cart.total › 1 ahead", "It points to: 2/2")
        await user.type("L")
        await user.sees("Cart.total › taxed")
        await user.press("escape")
        await user.sees("What should be done?")
        shop.write({"refund.py": "from prices import taxed\n\n\ndef refund():\n    return -taxed(1)\n"})
        await user.press("ctrl+p")
        await user.type("graph\n")
        await user.sees("Cart.total › taxed", "refund  refund.py")
        await user.press("escape")
        (shop.root / "prices.py").unlink()
        await user.press("ctrl+g")
        await user.sees("Cart.checkout", "It points to: none found")
        assert "› taxed" not in user.screen


async def test_filters_narrow_the_edges_and_the_search(shop):
    async with exploring(shop) as user:
        await user.type("/Cart.total\n")
        await user.sees("Pointing to it: 3", "contains")
        await user.type("F \n")
        await user.sees("Pointing to it: 2", "only calls")
        await user.type("FGkkk \n")
        await user.sees("Pointing to it: 1", "only calls, test")
        await user.type("/total")
        await user.sees("┃ test_total")
        assert {entry.node.kind for entry in user.app.screen.finder.list.items} == {"test"}


async def test_two_marks_show_a_path_or_that_there_is_none(shop):
    async with exploring(shop) as user:
        await user.type("/checkout\n /taxed\n ")
        await user.sees("▌Cart.checkout", "─calls─▶ Cart.total", "─calls─▶ taxed", "■ Cart.checkout · ■ taxed")
        await user.type("/hermit\n /taxed\n ")
        await user.sees("No path joins them.")


async def test_the_lists_lead_into_the_graph(shop):
    async with exploring(shop, (80, 24)) as user:
        await user.sees("2 God nodes", "3 uses", "┃ Cart.total")
        await user.type("]")
        await user.sees("2 Hotspots", "score 2", "┃ taxed")
        await user.type("]")
        await user.sees("2 Communities", "cart: Cart")
        await user.type("\n")
        await user.no_longer_sees("2 Communities")
        await user.press("escape")
        await user.sees("2 Communities")
        await user.type("\nj\n")
        screen = user.app.screen
        assert screen.focused is screen.graph
        assert screen.trail.here.node == screen.finder.group.members[1].node
        await user.type("/no/such+thing")
        await user.sees("no/such+thing", "Nothing matches. Try fewer")


async def test_a_task_about_a_symbol_joins_what_was_typed_and_is_not_sent(shop):
    async with exploring(shop) as user:
        await user.type("/taxed\ne")
        await user.is_told("No editor is set")
        await user.type("tround half up")
        await user.sees("In `taxed` (prices.py:5): round half up")
        await user.press("ctrl+g")
        await user.type("/prices.py\nt")
        await user.until(lambda: user.app.desk.task == "In `taxed` (prices.py:5): round half up\nIn prices.py: ")
        await user.sees("No runs here yet")


async def test_the_last_of_2000_callers_is_one_key_away(quick):
    quick.write(popular(2000))
    async with exploring(quick) as user:
        await user.type("\nhG")
        await user.sees("Pointing to it: 2,001/2,001")
        await user.type("k")
        await user.sees("▌caller_1999", "def caller_1999():")


async def test_a_long_line_of_source_scrolls_sideways(quick):
    quick.write({"long.py": f"def long():\n    return '{'-' * 50}end'\n"})
    async with exploring(quick, (80, 24)) as user:
        await user.type("/long\n3")
        await user.sees("return '---")
        assert "-end'" not in user.screen
        await user.type("ll")
        await user.sees("-end'")


async def test_names_and_source_are_only_text(quick):
    quick.write({"[b]x[red].py": 'def odd():\n    return "[/tmp] \x1b]0;title\x07"\n'})
    async with exploring(quick) as user:
        await user.type("/odd\nh ")
        await user.sees("■ [b]x[red].py", r"[/tmp] \x1b]0;title\x07")
        await user.type("t")
        await user.sees("In [b]x[red].py:")
        assert "\x1b" not in user.screen


async def test_keys_work_during_the_first_scan_and_a_search_waits_for_it(shop, monkeypatch):
    go_on, resolve = threading.Event(), Scanner._resolve
    monkeypatch.setattr(Scanner, "_resolve", lambda *args: go_on.wait(90) and resolve(*args))
    async with using(shop) as user:
        await user.press("ctrl+g")
        await user.sees("Reading 5 of 5 files")
        await user.type("/hermit")
        await user.sees("hermit", "when the scan is done")
        go_on.set()
        await user.sees("def hermit():")


async def test_quitting_does_not_wait_for_the_scan_of_another_process(shop):
    db = database.connect(store := _store(shop), ours=True)
    with database.transaction(db):
        async with using(shop) as user:
            await user.press("ctrl+g")
            await user.sees("Waiting for another scan")
    db.close()
    with CodeGraph(shop.root, store=store) as graph:
        assert graph.stats().files == 0


def _store(project):
    store = CodeGraph(project.root).store
    store.parent.mkdir(parents=True, exist_ok=True)
    return store
