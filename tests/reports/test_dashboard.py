"""The dashboard, by its keys and what is on screen."""

from tests.app.driving import using

HOSTILE = "[b]x\x1b[31m中" + "y" * 60


async def test_a_small_screen_shows_one_panel_at_a_time_and_keeps_up(quick, recorder):
    async with using(quick, (80, 24)) as user:
        await user.press("f8")
        await user.sees("0 runs", "No runs here yet")
        await recorder.run("verified", ("codex", "implement", 30, None))
        await recorder.run("failed", (HOSTILE, "implement", 5, "limit"))
        await user.sees("2 runs, 50% succeeded", "Runs by day", "default 2 ██", "▒ failed")
        await user.press("]")
        await user.sees("codex 1 ██", "[b]x中yy", "COST", "1 limit")
        assert "Runs by day" not in user.screen
        await user.press("3")
        await user.sees("1 succeeded and 1 failed", "check tests")
        await user.press("4")
        await user.sees("default: Fix the date parser")
        await user.press("escape")
        await user.no_longer_sees("Audit trail")


async def test_a_large_screen_shows_all_and_can_shrink_to_nothing(quick, recorder):
    await recorder.many(10)
    async with using(quick, (200, 60)) as user:
        await user.press("f8")
        await user.sees("Runs by day", "Median time of a step", "Of the last", "ACTION")
        await user.press("2", "+")
        await user.no_longer_sees("Runs by day")
        await user.sees("Median time of a step")
        await user.press("escape")
        await user.sees("Runs by day")
        await user.press("1")
        for size in [(56, 14), (12, 5), (80, 24)]:
            await user.pilot.resize_terminal(*size)
        await user.sees("Runs by day")
