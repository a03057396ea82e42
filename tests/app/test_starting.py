import sqlite3
import string
from contextlib import closing

from textual.events import Paste

from aicode.config.paths import data_folder
from tests.app.driving import using
from tests.support.project import BUGGY, FIXED

EVERY_KEY = string.printable.strip() + " é日"


async def test_a_task_goes_from_the_box_through_consent_to_an_apply_and_its_undo(calc):
    async with using(calc, (80, 24)) as user:
        await user.sees("No runs here yet", "implement writer → review reviewer", "pytest")
        await user.start("fix add")
        await user.sees("Trust this project?", "These commands will run")
        await user.press("escape")
        await user.no_longer_sees("Trust")
        assert "fix add" in user.screen
        assert not calc.calls()
        await user.press("enter")
        await user.sees("Trust this project?")
        await user.press("enter")
        await user.sees_status("verified")
        await user.sees("2 passed", "a Apply")
        assert calc.read("calc.py") == BUGGY
        await user.press("a")
        await user.sees_status("verified, applied")
        assert calc.read("calc.py") == FIXED
        await user.press("z")
        await user.is_told("Put back calc.py")
        assert calc.read("calc.py") == BUGGY


async def test_typed_lines_and_pastes_arrive_byte_for_byte(quick):
    pasted = "a\r\nb\x0c\u2028\x1b[31m[/x]\t日本\n" + "line\n" * 50_000
    async with using(quick) as user:
        await user.type(f"typo\x15{EVERY_KEY[1:]}?\x7f\x1b[H{EVERY_KEY[0]}\x1b[F")  # Ctrl+U, Backspace, Home, End
        await user.press("ctrl+j", "x", "shift+enter")
        user.app.post_message(Paste("one\rtwo "))
        user.app.post_message(Paste(pasted))
        await user.sees("two [paste 1: 50,002 lines]")
        await user.press("enter")
        await user.sees_status("verified")
    assert f"{EVERY_KEY}\nx\none\ntwo {pasted}" in quick.calls("implement")[0]["prompt"]


async def test_the_picked_workflow_is_used_and_a_review_needs_no_task(quick):
    quick.write({"calc.py": FIXED})
    quick.script(review={"say": '{"findings": [{"severity": "FIX", "file": "calc.py", "line": 2, "text": "Hm."}]}'})
    async with using(quick) as user:
        await user.press("enter")
        await user.is_told("The task is empty")
        await user.settle()
        quick.configure(checks=quick.checks, workflows={"just-added": [{"agent": "writer"}]})
        await user.press("ctrl+o")
        await user.sees("plan-first", "just-added")
        await user.type("only\n")
        await user.sees("workflow: review-only")
        await user.press("enter")
        await user.sees_status("answered")
        await user.press("v")
        await user.sees("Your change", "! FIX Hm.")
        rows = user.screen.split("\n")
        assert "return a + b" in rows[next(n for n, row in enumerate(rows) if "! FIX Hm." in row) - 1]
    assert quick.steps_called() == ["review"]


async def test_a_broken_config_and_a_lack_of_agents_are_shown_and_cost_no_words(quick):
    config = quick.configure(agents={})
    async with using(quick) as user:
        await user.sees("No coding agent was found", "npm install", "aicode demo", "F2 opens")
        await user.start()
        await user.sees("aider-chat")
        await user.press("escape")
        assert not user.app._notifications
        await user.type("n\x15")
        config.write_text("checsk: []")
        await user.start("fix [/x] add")
        await user.is_told("Did you mean 'checks'?")
        await user.settle()
        quick.configure(checks=quick.checks)
        await user.press("enter")
        await user.sees_status("verified")
    assert quick.show()["task"] == "fix [/x] add"


async def test_a_locked_database_is_shown_and_the_task_stays(quick):
    async with using(quick) as user:
        (await user.app.desk.journal()).database.patience = 0
        with closing(sqlite3.connect(data_folder() / "journal.db", isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            await user.start("fix add")
            await user.is_told("locked")
        await user.settle()
        assert user.app.screen.composer.box.value == "fix add"


async def test_a_damaged_database_is_shown_until_it_is_moved_aside(quick):
    (data_folder() / "journal.db").write_text("not a database" * 100)
    async with using(quick) as user:
        await user.is_told("is damaged")
        await user.settle()
        (data_folder() / "journal.db").unlink()
        await user.sees("No runs here yet")


async def test_quitting_asks_about_words_that_were_not_sent(quick):
    async with using(quick) as user:
        await user.type("half a thought")
        await user.press("ctrl+q")
        await user.sees("You have written a task")
        await user.press("escape")
        await user.sees("half a thought")
        await user.settle()
        await user.press("ctrl+c")
        await user.sees("Quit?")
        await user.type("\n")
        await user.until(lambda: user.app.return_code == 0)
