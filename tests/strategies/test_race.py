import json
import os
import signal
from pathlib import Path

import pytest

from tests.support.project import BREAKS_DOUBLE, FIX, FIXED, findings
from tests.support.strategies import race

ONLY_THE_OLD_TEST = FIXED.replace("a + b", "5")
NEW_TEST = "import calc\n\n\ndef test_negative():\n    assert calc.add(-1, -1) == -2\n"
WORDY = FIXED + "\n\ndef unused():\n    return 1\n"


def order(run):
    return [candidate["lane"] for candidate in run["standings"]["candidates"]]


def test_the_right_candidate_beats_one_that_passes_only_the_old_tests(calc):
    private = "import calc\n\n\ndef test_helper():\n    assert calc.five() == 5\n"
    cheat = {"calc.py": ONLY_THE_OLD_TEST + "\n\ndef five():\n    return 5\n", "test_helper.py": private}
    cheat["test_import.py"] = "from calc import five\n\n\ndef test_five():\n    assert five() == 5\n"
    right = {"calc.py": WORDY + "# and longer\n", "test_more.py": NEW_TEST}
    broken = {"calc.py": BREAKS_DOUBLE}
    calc.script(
        **{f"{lane}:implement": {"write": files} for lane, files in zip("abc", [cheat, right, broken], strict=True)}
    )
    before = calc.files()

    run = race(calc, "writer,reviewer,writer", "-m", "0", code=0)

    assert (order(run), run["changed_files"]) == (["b", "a", "c"], ["calc.py", "test_more.py"])
    assert run["standings"]["why"] == "it does best in the others' new tests"
    best, second, _ = run["standings"]["candidates"]
    assert second["rival_tests"] == {"b": {"test_more.py::test_negative": "failed"}}
    assert set(best["rival_tests"]["a"].values()) == {"not_loaded"}
    assert calc.files() == before
    assert not list(Path(run["workspace"]).parent.glob(".lanes/*"))
    for review in calc.calls("review"):
        assert "writer" not in review["prompt"] + review["cwd"]

    assert "def five" in calc.aicode("diff", "last", "--lane", "a").stdout
    picked = calc.json("pick", "last", "a", code=0)
    assert "test_helper.py" in picked["changed_files"]
    assert [lane["name"] for lane in picked["lanes"] if lane["taken"]] == ["a"]
    assert len(calc.calls("review")) == 2
    assert "breaks test_calc.py::test_double" in calc.json("pick", "last", "c", code=1)["reason"]


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ({"a:review": findings("FIX"), "b:implement": {"write": {"calc.py": WORDY}}}, "its review is the best"),
        ({"a:implement": {"write": {"calc.py": WORDY}}}, "its diff is the smallest"),
        ({"a:implement": {"exit": 1}}, "no other finished"),
    ],
)
def test_later_criteria_decide_between_candidates_that_pass(quick, script, why):
    quick.script(implement=FIX, **script)
    run = race(quick, code=0)
    assert (order(run)[0], run["standings"]["why"]) == ("b", why)


def test_first_stops_the_others_and_a_follow_up_goes_to_the_winner(quick):
    wait = f"until test -e {quick.stage}/slow.reached; do sleep 0.01; done"
    quick.script(**{"a:implement": {"gate": "slow"}, "b:implement": FIX | {"sh": wait}})
    run = race(quick, "writer,reviewer", "--first", code=0)
    assert [(lane["status"], lane["taken"]) for lane in run["lanes"]] == [("stopped", False), ("done", True)]
    assert not quick.processes()

    quick.script(follow_up={"write": {"more.txt": "x"}})
    assert quick.json("say", "last", "more", code=0)["changed_files"] == ["calc.py", "more.txt"]
    assert quick.calls("follow-up")[0]["agent"] == "reviewer"


def test_it_survives_a_kill_and_keeps_partial_work_and_edits_by_hand(quick):
    slow = [{"write": {"half.txt": "x"}, "sh": "echo $AICODE_PORT > port", "gate": "half"}, FIX]
    quick.script(**{"a:implement": slow, "b:implement": {"sh": "echo $AICODE_PORT > port; touch broken"}})
    race(quick, "writer,writer", "-m", "0", "--detach", code=0)
    quick.reach("half")
    run = quick.wait_until(lambda run: run["lanes"][1]["status"] == "done")
    os.kill(run["pid"], signal.SIGKILL)
    quick.wait_for("interrupted")
    Path(run["workspace"], "mine.txt").write_text("by hand")

    run = quick.json("resume", "last", code=0)

    assert run["changed_files"] == ["calc.py", "half.txt", "mine.txt", "port"]
    assert sorted(call["lane"] for call in quick.calls("implement")) == ["a", "a", "b"]
    ports = {quick.json("diff", "last", "--lane", lane)["patch"].split()[-1] for lane in "ab"}
    assert len(ports) == 2


def test_each_lane_tests_its_own_code_through_an_editable_install(repo):
    repo.commit({"src/thing.py": "VALUE = 0\n", ".gitignore": ".venv\n", "pyproject.toml": ""})
    repo.sh("python -m venv --without-pip .venv")
    next(repo.root.glob(".venv/lib/*/site-packages")).joinpath("thing.pth").write_text(f"{repo.root}/src\n")
    repo.script(**{f"{lane}:implement": {"write": {"src/thing.py": f"VALUE = {lane!r}\n"}} for lane in "ab"})
    check = """python -c 'import thing; assert thing.VALUE != "a"'"""
    run = race(repo, "writer,writer", "--check", check, "-m", "0", code=0)
    assert [candidate["checks"] for candidate in run["standings"]["candidates"]] == ["verified", "failed"]


def test_a_message_interrupts_every_lane_and_one_question_is_asked_at_a_time(quick):
    asking = {"say": json.dumps({"question": "Which?"})}
    quick.script(**{f"{lane}:implement": [{"gate": lane}, asking, FIX] for lane in "ab"})
    race(quick, "writer,writer", "--detach", code=0)
    quick.reach("a")
    quick.reach("b")
    quick.aicode("say", "last", "--now", "--detach", "mind the gap")
    for answered in range(2):
        quick.wait_until(lambda run: run["question"] and len(quick.calls("implement")) == 4 + answered)  # noqa: B023
        quick.aicode("say", "last", "--detach", "that one")
    assert quick.json("attach", "last", code=0)["status"] == "verified"
    assert sum("mind the gap" in call["prompt"] for call in quick.calls("implement")) >= 4


def test_a_race_that_nobody_finishes_fails_and_a_bad_entry_list_starts_nothing(quick):
    quick.script(implement={"exit": 1})
    assert "writer could not implement" in race(quick, code=1)["reason"]
    quick.script(implement=FIX)
    assert quick.json("resume", "last", code=0)["status"] == "verified"
    assert "Did you mean 'writer'?" in quick.aicode("race", "x", "--agents", "writer,writr", code=2).stderr
