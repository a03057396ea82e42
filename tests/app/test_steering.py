import os
import signal

from aicode.engines.agents.interface import Usage
from aicode.engines.runs.journal import open_journal
from aicode.engines.runs.locks import is_attended
from aicode.engines.runs.plan import Budget
from tests.app.driving import using
from tests.support.project import BUGGY, FIX, FIXED, findings, is_alive, wait_until


async def test_a_run_from_another_terminal_shows_live_and_can_be_cancelled_killed_and_resumed(quick):
    quick.script(implement=FIX | {"say": "Thinking hard.", "gate": "work"})
    async with using(quick) as user:
        await user.sees("No runs here yet")
        quick.start()
        await user.select_run("running")
        await user.sees("● implement", "Thinking hard.")
        await user.press("a")
        await user.is_told("still going")
        await user.press("p")
        await user.sees("Sent to writer for implement")
        await user.press("x")
        await user.sees_status("cancelled")
        await user.settle()
        await user.press("r")
        await user.until(lambda: len(quick.calls()) == 2)
        os.kill(quick.show()["pid"], signal.SIGKILL)
        await user.sees_status("interrupted")
        await user.sees("r Resume")
        quick.open("work")
        await user.press("r")
        await user.sees_status("verified")


async def test_a_killed_run_shows_its_partial_edits_even_after_the_repository_has_moved(quick):
    quick.script(implement=FIX | {"gate": "work"})
    pid = quick.start()["pid"]
    quick.reach("work")
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not is_alive(pid))
    quick.root = quick.root.rename(quick.root.with_name("moved"))
    async with using(quick) as user:
        await user.select_run("interrupted")
        await user.press("v")
        await user.sees("return a + b")


async def test_resuming_asks_for_more_when_the_budget_is_spent(quick):
    quick.script(implement=[{"exit": 1}, FIX])
    run_id = quick.run("-w", "quick", "--budget", "1", "--token-budget", "900")["id"]
    async with open_journal() as journal:
        step = (await journal.steps(run_id))[-1]
        step.status, step.usage = "interrupted", Usage(10, 10, 1.25)
        await journal.save_step(run_id, step)
        async with using(quick) as user:
            await user.select_run("failed")
            await user.type("r1.1\n")
            await user.sees("Give a plain number above 1.25")
            await user.type("\x7f5\n")
            await user.sees_status("verified")
        assert (await journal.state(run_id)).budget == Budget(1.5, 900)


async def test_saying_interrupts_answers_steers_and_follows_up(quick):
    asks = {"say": '{"question": "Which [/x] sign?"}'}
    quick.script(implement=[{"gate": "never"}, asks, FIX], follow_up={"write": {"new.txt": "x"}})
    quick.start()
    async with using(quick) as user:
        await user.select_run("running")
        await user.until(quick.calls)
        await user.type("Sdrop all and ask\n")  # typed ahead of the dialog: `d` and `a` must not act
        await user.sees("Which [/x] sign?", "s Answer")
        await user.settle()
        await user.type("splu")
        await user.sees("Answer run", "plu")
        await user.press("escape")
        await user.settle()
        await user.type("ss\n")
        await user.sees_status("verified")
        await user.type("sadd a file\n")
        await user.sees("2 files: calc.py, new.txt")
    prompts = [call["prompt"] for call in quick.calls("implement")]
    assert "drop all and ask" in prompts[1]
    assert "The answer: plus" in prompts[2]
    assert "add a file" in quick.calls("follow-up")[0]["prompt"]
    assert quick.read("calc.py") == BUGGY


async def test_a_plan_is_in_view_while_it_waits_for_approval(quick):
    quick.configure(workflows={"default": [{"agent": "writer", "task": "plan"}, {"task": "approve"}]})
    quick.script(plan={"say": "Flip the sign."})
    quick.start()
    async with using(quick) as user:
        await user.sees("waiting: Go on?", "Flip the sign.")


async def test_a_step_shows_its_own_transcript_and_diff_and_can_be_rewound_to(quick):
    refine = {"write": {"calc.py": FIXED + "# polished\n"}, "say": "Polished it."}
    quick.script(implement=FIX | {"say": "Fixed it."}, review=findings("FIX"), refine=refine)
    quick.run()
    async with using(quick) as user:
        await user.select_run()
        await user.press("3", "g")
        await user.sees("Fixed it.")
        await user.press("left_square_bracket")
        await user.sees("return a + b")
        assert "polished" not in user.screen
        await user.press("2")
        await user.sees("# polished")
        await user.press("3", "j", "R")
        await user.is_told("numbered step")
        await user.press("k", "R")
        await user.sees("step 1, implement")
        await user.press("enter", "2")
        await user.no_longer_sees("# polished")
        await user.sees_status("verified")
    assert "polished" not in quick.aicode("diff", "last").stdout


async def test_the_live_step_is_not_followed_while_the_reader_has_scrolled_back(quick):
    quick.script(implement=FIX | {"sh": "seq 1000 1200", "gate": "work"}, review={"say": "Reading.", "gate": "never"})
    quick.start()
    async with using(quick) as user:
        await user.select_run("running")
        await user.sees("Done.")
        await user.press("4", "g")
        quick.open("work")
        await user.sees("● review", "1001")
        await user.press("G")
        await user.sees("Reading.")


async def test_the_app_attends_to_questions_and_can_allow_a_refused_command(quick):
    run_id = quick.run("-w", "quick")["id"]
    async with open_journal() as journal:
        state = await journal.state(run_id)
        state.refused = ["make docs"]
        await journal.save(state)
    async with using(quick) as user:
        await user.select_run()
        assert is_attended(state.project)
        await user.press("P")
        await user.sees("Allow for run", "· make docs")
        await user.press("enter")
        await user.until(lambda: quick.calls("follow-up"))
    assert "make docs" in quick.calls("follow-up")[0]["prompt"]
    assert not is_attended(state.project)
