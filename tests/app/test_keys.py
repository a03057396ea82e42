import asyncio
import re
from collections import Counter
from pathlib import Path

from aicode.config.keys import keymap
from aicode.screens.dialogs import Option, Pick
from aicode.widgets.actions import ACTIONS, GROUPS, remap, shown_keys
from tests.app.driving import PATIENCE, using

ROOT = Path(__file__).parents[2]
MANUAL = ROOT / "docs/app.md"


def key_table():
    remap(keymap({}))
    rows = ["| | Keys | Action |", "|---|---|---|"]
    for title, group in GROUPS.items():
        for action in group:
            keys = " ".join(f"`{key}`" for key in shown_keys(action.name)).replace("|", r"\|")
            rows.append(f"| {title if action is group[0] else ''} | {keys} | {action.help} |")
    return "\n".join(rows)


def test_no_key_has_two_meanings():
    keys = Counter(key for action in ACTIONS.values() for key in action.default_keys.split())
    assert keys.most_common(1)[0][1] == 1


def test_the_manual_has_the_action_table():
    assert re.search(r"(?ms)^\| \| Keys.*?(?=\n\n|\n\Z)", MANUAL.read_text())[0] == key_table()


def test_every_action_of_the_table_is_offered_somewhere():
    sources = (file.read_text() for part in ("screens", "widgets") for file in (ROOT / "aicode" / part).rglob("*.py"))
    assert {name for source in sources for name in re.findall(r'@offer\("(\w+)"', source)} == set(ACTIONS)


async def test_help_and_palette_say_why_an_action_is_unavailable_and_the_palette_acts(quick):
    async with using(quick) as user:
        await user.press("f1")
        await user.sees("Write a new task", "Cancel: not now. There is no run yet.")
        await user.press("escape", "ctrl+p")
        await user.type("disc")
        await user.sees("Discard", "There is no run yet")
        await user.no_longer_sees("Quit")
        await user.press("enter")
        await user.is_told("There is no run yet")
        await user.press("ctrl+p")
        await user.type("theme\n")
        await user.sees("high-contrast")
        await user.type("light\n")
        await user.until(lambda: user.app.theme == "light")
    async with using(quick) as user:
        assert user.app.theme == "light"


async def test_the_dashboard_the_graph_and_the_task_box_are_one_key_from_any_view(quick):
    async with using(quick) as user:
        await user.press("f2")
        await user.sees("1 Sections")
        await user.press("I")
        await user.sees("Audit trail")
        await user.type(":comment\n")
        await user.is_told("Not here, but in the review (v).")
        await user.press("E")
        await user.sees("1 Graph")
        await user.press("n")
        await user.type("here")
        await user.sees("│ here")
        assert len(user.app.screen_stack) == 1


async def test_a_task_that_another_screen_leaves_on_the_desk_is_in_the_box(quick):
    async with using(quick) as user:
        await user.press("escape", "I")
        await user.sees("Audit trail")
        user.app.desk.task = "From elsewhere"
        await user.press("escape")
        await user.sees("│ From elsewhere", "Enter Start")


async def test_panels_are_reached_by_number_tab_and_mouse_and_can_be_enlarged(quick):
    quick.run("-w", "quick")
    async with using(quick) as user:
        screen = user.app.screen
        await user.sees("implement writer")
        await user.press("tab", "4", "plus")
        await user.no_longer_sees("2 Runs")
        await user.press("3")
        await user.sees("2 Runs")
        assert screen.focused is screen.lower.steps
        await user.press("l")
        assert screen.panel is screen.details
        await user.press("h", "2", "y")
        await user.until(lambda: user.app.clipboard == screen.run.state.id)
        await user.sees(" n New task")
        await user.pilot.click("KeyBar", offset=(user.screen.split("\n")[-1].index("New task"), 0))
        await user.until(lambda: screen.focused is screen.composer.box)
        await user.settle()
        await user.pilot.click("#details", offset=(35, 0))
        await user.until(lambda: screen.details.tab is screen.details.diff)


async def test_j_and_k_move_in_a_list_that_filters_unless_a_name_could_begin_so(quick):
    async def picked(keys, *names):
        dialog = Pick("Which?", [Option(name, name) for name in names])
        answer = asyncio.create_task(dialog.ask(user.app.screen))
        await user.sees("Which?")
        await user.type(f"{keys}\n")
        return await asyncio.wait_for(answer, PATIENCE)

    async with using(quick) as user:
        assert await picked("jjk", "Save", "Drop", "Stay") == "Drop"
        assert await picked("ak", "Save", "Drop", "Make") == "Make"
        assert await picked("j", "Save", "Drop", "to_json") == "to_json"
