import os
import shutil
import time

import pexpect
import pytest
from msgspec.structs import replace

from aicode.engines.agents.interface import Usage
from aicode.engines.runs.journal import open_journal
from aicode.engines.runs.locks import RunLock
from aicode.engines.runs.state import Question, Step, Trial
from aicode.engines.workspace.checkout import Checkout
from aicode.screens.herald import notification
from aicode.screens.workflow.progress import clock, cost
from tests.app.driving import using
from tests.app.records import record_runs, state_of
from tests.support.project import AICODE, FIX


def listed(user):
    return [state.id for state in user.app.screen.runs.list.items]


async def test_runs_that_need_the_user_come_first_and_a_filter_finds_any_run_however_old(quick):
    async with open_journal() as journal:
        asking, cut_short, going, odd, *_ = await record_runs(journal, quick, [f"r{number}" for number in range(150)])
        locks = [RunLock.take(state.id) for state in (asking, going)]
        await journal.save(replace(asking, status="waiting", question=Question("Which?")))
        await journal.save(replace(cut_short, status="running"))
        await journal.save(replace(going, status="running"))
        await journal.save(replace(odd, title="ÉCLAIR [100%*]", status="failed"))
    async with using(quick) as user:
        await user.sees("asks you", "interrupted", "2 for you · 1 going")
        assert listed(user)[:4] == ["r0", "r1", "r2", "r149"]
        await user.type("\t/éclair [100%*] FAIL")
        await user.sees("r3 failed")
        assert listed(user) == ["r3"]
        await user.type("x")
        await user.sees("No run matches", "Try fewer words")
        await user.type("\x15r14\x1b[B\nj")
        await user.until(lambda: len(listed(user)) == 11)
        await user.press("g", "j")
        await user.sees("r148 cancelled")
        await user.press("escape")
        await user.sees("r149 Task", "asks you", "r148 cancelled")
    for lock in locks:
        lock.release()


async def test_the_pipeline_shows_what_is_done_at_work_and_to_come_and_the_run_can_be_paused(quick):
    quick.script(implement=FIX | {"gate": "work"})
    async with using(quick, (100, 24)) as user:
        await user.start()
        await user.sees("● implement → ○ checks → ○ review → ○ refine")
        await user.press("Z")
        await user.is_told("Pausing")
        await user.settle()
        quick.open("work")
        await user.sees("✓ implement → ✓ checks → ○ review", "1 for you", "Z Go on")
        await user.press("Z")
        await user.sees_status("verified")
        await user.sees("✓ checks → ✓ review")
        assert "○" not in user.screen
        await user.press("p")  # the last step is a check, which has none
        await user.sees("Sent to reviewer for review")


def test_time_counts_parallel_work_once_and_no_wait_and_an_unknown_cost_is_never_zero(quick):
    def step(started=0, ended=1, kind="agent", usage=None):
        return Step(key="", name="", kind=kind, started=started, ended=ended, usage=usage)

    state = state_of(Checkout.around(quick.root), "a")
    assert clock([step(0, 10), step(2, 5), step(8, 20), step(20, 900, "question"), step(900, 910)], state) == "30s"
    assert clock([step(time.time() - 600, None)], state) == ""
    state.status = "running"
    assert clock([step(time.time() - 600, None)], state) == "10m"
    paid, unpriced = step(usage=Usage(10, 5, 0.25)), step(usage=Usage(12_000, 500, None))
    costs = [cost(steps) for steps in ([paid, paid, step(kind="check")], [paid, unpriced], [unpriced], [step()])]
    assert costs == ["$0.50", "$0.25+", "12k tokens", ""]


async def test_the_bell_rings_once_for_each_end_and_question_also_from_another_screen(quick):
    async with open_journal() as journal:
        old, state = await record_runs(journal, quick, ["old", "new"])
        lock, rung = RunLock.take("new"), []
        await journal.save(replace(old, status="failed", ended=1))
        await journal.save(replace(state, status="running"))
        async with using(quick) as user:
            user.app.bell = lambda: rung.append(True)
            await user.sees("1 going")
            await user.press("f2")
            await user.sees("1 Sections")
            await journal.save(replace(state, status="waiting", question=Question("Which [/x] one?")))
            await user.is_told("Run new asks: Which [/x] one?")
            await journal.save(ended := replace(state, status="verified", ended=time.time()))
            await user.is_told("Run new verified")
            await user.press("escape")
            trial = Trial("", "", "verified", "")
            for change in ({"taken": "applied"}, {}, {"status": "running", "trial": trial}, {"branch": "b"}):
                await journal.save(replace(ended, title=f"With {list(change)}", **change))
                await user.sees(f"With {list(change)}"[:12])
    lock.release()
    assert len(rung) == 2


def test_a_notification_holds_text_only():
    text = "a;b\x07\x1b\\\x9c\n\x1b]52;c;eA==\x07c"
    assert notification(text, {}) == "\x1b]9;aicode: a,b\ufffd\ufffd c\x07"
    assert notification("done", {"TERM": "foot"}) == "\x1b]777;notify;aicode;done\x07"


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_the_bell_and_the_notification_reach_the_terminal_around_tmux(quick, tmp_path):
    quick.script(implement=FIX | {"gate": "work"})
    run_id = quick.start("-w", "quick")["id"]
    (tmp_path / "tmux.conf").write_text("set -gq allow-passthrough on\n")
    words = ["-u", "-f", "tmux.conf", "-S", "tmux.socket", "new-session", "-c", str(quick.root), *AICODE]
    outside = pexpect.spawn("tmux", words, cwd=tmp_path, env=os.environ | {"TERM": "xterm-256color"}, timeout=60)
    try:
        outside.expect("going")
        quick.open("work")
        outside.expect_exact(f"\x1b]9;aicode: Run {run_id} verified · fix add\x07".encode())
        outside.expect_exact("\x07")
    finally:
        pexpect.run("tmux -S tmux.socket kill-server", cwd=tmp_path)
        outside.close(force=True)
