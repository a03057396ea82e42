"""Talking to a run, editing by hand, and going back."""

from pathlib import Path

import pytest

from tests.support.project import BUGGY, FIX, FIXED, findings

MORE = {"write": {"more.py": "more = 1\n"}}


def names(run):
    return [step["name"] for step in run["steps"]]


def test_say_reaches_the_next_step(quick):
    quick.script(implement=FIX | {"gate": "working"}, review=findings("FIX"))
    quick.start()
    quick.reach("working")
    quick.aicode("say", "last", "use tabs", "--detach")
    quick.open("working")
    assert names(quick.json("attach", "last", code=0)) == ["implement", "review", "refine"]
    assert ["use tabs" in call["prompt"] for call in quick.calls()] == [False, True, True]


def test_a_message_that_no_editing_step_saw_is_followed_up(quick):
    quick.script(implement=FIX, review=findings() | {"gate": "reviewing"}, follow_up=MORE)
    quick.start()
    quick.reach("reviewing")
    quick.aicode("say", "last", "add more", "--detach")
    quick.open("reviewing")
    run = quick.json("attach", "last", code=0)
    assert (names(run), run["changed_files"]) == (
        ["implement", "review", "follow-up", "review"],
        ["calc.py", "more.py"],
    )


def test_say_now_interrupts_the_agent_and_keeps_its_edits(quick):
    quick.script(implement=[MORE | {"gate": "never"}, FIX])
    quick.start()
    quick.reach("never")
    run = quick.json("say", "last", "--now", "do calc.py too", code=0)
    assert (names(run), run["changed_files"]) == (["implement", "review"], ["calc.py", "more.py"])
    assert "do calc.py too" in quick.calls("implement")[1]["prompt"]


def test_a_follow_up_is_checked_again_and_never_falls_back_to_before_it(quick):
    quick.script(implement=FIX, follow_up={"write": {"broken": ""}})
    first = quick.run(code=0)
    run = quick.json("say", "last", "break it", code=1)
    assert (run["id"], run["workspace"], run["changed_files"]) == (
        first["id"],
        first["workspace"],
        ["broken", "calc.py"],
    )
    assert "implement by writer: Done." in quick.calls("follow-up")[0]["prompt"]


def test_a_follow_up_that_only_answers_keeps_the_verdict(quick):
    quick.script(implement=FIX, follow_up={"say": '{"answer": "It had the wrong sign."}'})
    quick.run()
    assert "It had the wrong sign." in quick.aicode("say", "last", "why?").stdout
    assert quick.steps_called() == ["implement", "review", "follow-up"]


def test_a_follow_up_to_a_review_reviews_again(quick):
    quick.write({"calc.py": FIXED})
    quick.run("-w", "review-only", code=0)
    assert names(quick.json("say", "last", "mind overflow", code=0)) == ["review", "review"]


def test_after_an_apply_the_follow_up_starts_from_todays_checkout(quick):
    quick.script(implement=FIX, follow_up={"sh": "cat mine.txt > copy.txt"})
    first = quick.run()
    quick.aicode("apply", "last")
    assert not Path(first["workspace"]).exists()
    quick.write({"calc.py": FIXED + "# mine\n", "mine.txt": "today"})

    run = quick.json("say", "last", "copy it", code=0)
    assert (run["workspace"], run["changed_files"], run["taken"]) == (first["workspace"], ["copy.txt"], None)
    assert quick.json("apply", "last")["files"] == ["copy.txt"]
    assert (quick.read("calc.py"), quick.read("copy.txt")) == (FIXED + "# mine\n", "today")


def test_an_agents_question_waits_for_the_answer(quick):
    quick.script(implement=[{"say": 'Hmm. {"question": "Tabs or spaces?"}'}, FIX])
    quick.start()
    assert quick.wait_for("waiting")["question"] == "Tabs or spaces?"
    assert quick.json("say", "last", "no", code=0)["question"] is None
    assert "You asked: Tabs or spaces?\nThe answer: no" in quick.calls("implement")[1]["prompt"]


@pytest.fixture
def approving(quick):
    steps = [{"agent": "writer", "task": "plan"}, {"task": "approve"}, {"agent": "writer"}]
    quick.configure(workflows={"default": steps}, checks=quick.checks)
    quick.start()
    quick.wait_for("waiting")
    assert quick.steps_called() == ["plan"]
    return quick


def test_an_approve_step_passes_on_what_the_user_adds(approving):
    approving.aicode("say", "last", "yes, but keep it short")
    assert "keep it short" in approving.calls("implement")[0]["prompt"]


def test_a_no_cancels_and_resume_asks_again(approving):
    approving.aicode("say", "last", "No.", code=130)
    approving.aicode("resume", "last", "--detach")
    approving.wait_for("waiting")
    approving.aicode("say", "last", "yes")
    assert approving.steps_called() == ["plan", "implement"]


def test_hand_edits_become_a_step_and_are_checked_by_no_model(quick):
    workspace = Path(quick.run()["workspace"])
    (workspace / "broken").touch()
    assert "edited by hand" in quick.aicode("apply", "last", code=1).stderr
    run = quick.json("resume", "last", code=1)
    assert (names(run)[-1], run["changed_files"]) == ("manual", ["broken", "calc.py"])
    (workspace / "broken").unlink()
    quick.aicode("resume", "last")
    assert quick.steps_called() == ["implement", "review"]


@pytest.mark.parametrize("paused_in", ["implement", "review", None])
def test_open_hands_over_the_workspace(quick, paused_in):
    turns = {"implement": FIX, "review": findings()}
    quick.script(
        **{step: [turn | {"gate": "never"}, turn] if step == paused_in else turn for step, turn in turns.items()}
    )
    quick.start()
    quick.reach("never") if paused_in else quick.wait_for("verified")

    terminal = quick.on_terminal("open", "last")
    terminal.sendline("echo mine > mine.txt; echo in-$((1 + 1))")
    terminal.expect_exact("in-2")
    assert quick.show()["status"] == ("waiting" if paused_in else "verified")
    terminal.sendline("exit")
    terminal.read()
    run = quick.show()
    assert (run["status"], run["changed_files"], names(run).count("manual")) == ("verified", ["calc.py", "mine.txt"], 1)
    assert "+mine" in quick.aicode("diff", "last", "--step", "manual").stdout


def test_rewind_goes_back_and_say_goes_on_from_there(quick):
    quick.script(
        implement=FIX, review=[findings("FIX"), findings()], refine=MORE, follow_up={"write": {"other.py": ""}}
    )
    assert quick.run()["changed_files"] == ["calc.py", "more.py"]
    run = quick.json("rewind", "last", "1", code=0)
    assert (run["status"], run["changed_files"]) == ("verified", ["calc.py"])
    assert run["evidence"]["review"]["findings"][0]["severity"] == "FIX"
    assert len(quick.calls()) == 3

    assert quick.json("say", "last", "another way")["changed_files"] == ["calc.py", "other.py"]
    assert quick.json("rewind", "last", "refine")["changed_files"] == ["calc.py", "more.py"]
    assert "1 (implement), 2 (review)" in quick.aicode("rewind", "last", "9", code=2).stderr
    assert quick.read("calc.py") == BUGGY
