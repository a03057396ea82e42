from tests.app.driving import using
from tests.support.project import BUGGY, FIXED


async def test_an_unverified_result_is_asked_about_before_a_branch_or_an_apply(quick):
    quick.configure(checks=[])
    quick.git("config", "user.name", "Tester")
    quick.git("config", "user.email", "tester@example.invalid")
    quick.run()
    async with using(quick) as user:
        await user.select_run("unverified")
        await user.type("bmy-fix\n")
        await user.sees("Make the branch anyway?")
        await user.press("enter")
        await user.is_told("Made the branch my-fix")
        assert quick.git("show", "my-fix:calc.py") == FIXED.strip()
        await user.press("a")
        await user.sees("Apply it anyway?", "no check covers")
        await user.press("escape")
        await user.settle()
        assert quick.read("calc.py") == BUGGY
        await user.press("a")
        await user.sees("Apply it anyway?")
        await user.press("enter")
        await user.is_told("Applied calc.py")
        assert quick.read("calc.py") == FIXED


async def test_a_conflict_is_redone_by_an_agent(quick):
    mine, redone = BUGGY.replace("a - b", "a - b  # mine"), FIXED.replace("a + b", "a + b  # mine")
    quick.run()
    quick.write({"calc.py": mine})
    quick.script(redo={"write": {"calc.py": redone}})
    async with using(quick) as user:
        await user.select_run()
        await user.press("a")
        await user.sees("Have an agent redo it", "calc.py conflicts")
        await user.press("enter")
        await user.sees("✓ redo")
        await user.sees_status("verified")
        assert quick.read("calc.py") == mine
        await user.press("a")
        await user.is_told("Applied")
    assert quick.read("calc.py") == redone


async def test_a_checkout_that_moved_on_can_be_taken_as_it_is_or_checked_first(quick):
    quick.run()
    quick.write({"broken": "the check fails with this file"})
    async with using(quick) as user:
        await user.select_run()
        await user.press("a")
        await user.sees("Your files have changed", "Check first")
        await user.press("down", "enter")
        await user.sees_status("verified, applied")
        await user.press("z")
        await user.is_told("Put back")
        await user.sees("a Apply")
        await user.press("a")
        await user.sees("Check first")
        await user.press("enter")
        await user.sees_status("unverified")
    assert quick.read("calc.py") == BUGGY


async def test_discarding_asks_first(quick):
    quick.run()
    async with using(quick) as user:
        await user.select_run()
        await user.press("d")
        await user.sees("Discard run")
        await user.press("escape")
        await user.settle()
        assert not user.app.screen.run.state.taken
        await user.press("d", "enter")
        await user.sees_status("verified, discarded")
        await user.press("a")
        await user.is_told("This run was discarded")
