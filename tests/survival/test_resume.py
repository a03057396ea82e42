"""After kill -9 in any phase, `resume` keeps the work and repeats no finished step."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.project import BREAKS_DOUBLE, BUGGY, FIX, FIXED, TESTS, findings, wait_until
from tests.survival.faults import gate, kill_runner, place

QUESTION = {"say": json.dumps({"question": "Which sign?"})}


def crash_at(project, name):
    project.reach(name)
    run = kill_runner(project)
    project.open(name)
    return run


def resumes_to(project, files, steps):
    run = project.json("resume", "last", code=0)
    assert (run["status"], run["changed_files"]) == ("verified", files)
    assert project.steps_called() == steps
    wait_until(lambda: not project.processes())
    return run


def test_while_the_workspace_is_made(quick, home):
    slow_git = home / "bin/git"
    hold = f'case "$*" in *Snapshot*) mkdir {place(quick, "once")} && {gate(quick, "git")};; esac'
    slow_git.write_text(f'#!/bin/sh\n{hold}\nexec {shutil.which("git")} "$@"\n')
    slow_git.chmod(0o755)
    quick.start()
    quick.reach("git")
    kill_runner(quick)
    resumes_to(quick, ["calc.py"], ["implement", "review"])


def test_during_setup(quick):
    quick.configure(checks=["test -e built"], workspace={"setup": f": > begun; {gate(quick, 'setup')}; : > built"})
    quick.start()
    crash_at(quick, "setup")
    resumes_to(quick, ["calc.py"], ["implement", "review"])


def test_during_an_edit(midway):
    kill_runner(midway)
    run = resumes_to(midway, ["calc.py", "half.txt"], ["implement", "implement", "review"])
    assert "Its edits so far are in place, in: half.txt" in midway.calls("implement")[1]["prompt"]
    assert [step["name"] for step in run["steps"]] == ["implement", "review"]


def test_during_a_check_of_the_change(quick):
    first, second = f"echo ran >> {place(quick, 'first')}", f"echo x >> calc.py; : > junk; {gate(quick, 'check')}"
    quick.start("--check", first, "--check", second)
    crash_at(quick, "check")
    run = resumes_to(quick, ["calc.py"], ["implement", "review"])
    assert Path(run["workspace"], "calc.py").read_text() == FIXED
    assert (quick.stage / "first").read_text() == "ran\n"


def test_during_a_check_of_the_starting_tree(quick):
    quick.script(implement={"write": {"calc.py": BREAKS_DOUBLE, "new.txt": "new\n"}}, repair=FIX)
    quick.start("--check", f"test -e new.txt || {gate(quick, 'baseline')}; grep -q 'a . 2' calc.py")
    assert Path(crash_at(quick, "baseline")["workspace"], "calc.py").read_text() == BUGGY
    assert quick.json("diff", "last")["files"] == ["calc.py", "new.txt"]
    resumes_to(quick, ["calc.py", "new.txt"], ["implement", "repair", "review"])


def test_during_a_check_with_the_original_tests(quick):
    quick.commit({"test_calc.py": TESTS})
    quick.script(implement={"write": {"calc.py": FIXED, "test_calc.py": f"import sys\n{TESTS}"}})
    quick.start("--check", f"grep -q sys test_calc.py || {gate(quick, 'original')}")
    assert Path(crash_at(quick, "original")["workspace"], "test_calc.py").read_text() == TESTS
    resumes_to(quick, ["calc.py", "test_calc.py"], ["implement", "review"])


def test_during_a_review_that_wrote_files(quick):
    quick.script(implement=FIX, review=[{"write": {"calc.py": "spoilt", "junk": ""}, "gate": "review"}, findings()])
    quick.start()
    crash_at(quick, "review")
    run = resumes_to(quick, ["calc.py"], ["implement", "review", "review"])
    assert Path(run["workspace"], "calc.py").read_text() == FIXED


def test_during_a_review_beside_slow_checks(quick):
    quick.configure(checks=[gate(quick, "check")], settings={"slow_checks": 0.01})
    quick.script(implement=FIX, review=[{"write": {"junk": ""}, "gate": "review"}, findings()])
    quick.start("-w", "default")
    quick.reach("check")
    crash_at(quick, "review")
    quick.open("check")
    resumes_to(quick, ["calc.py"], ["implement", "review", "review"])


def test_after_a_review_beside_slow_checks(quick):
    quick.configure(checks=[gate(quick, "check")], settings={"slow_checks": 0.01})
    quick.start()
    wait_until(lambda: [step["status"] for step in quick.show()["steps"]] == ["done", "done"])
    crash_at(quick, "check")
    resumes_to(quick, ["calc.py"], ["implement", "review"])


def test_a_review_beside_slow_checks_never_stands_for_a_later_tree(quick):
    stages = [("writer", "implement"), ("reviewer", "review"), ("writer", "debug"), ("reviewer", "review")]
    quick.configure(
        checks=[f"{gate(quick, 'check')}; ! cat broken"],
        settings={"slow_checks": 1, "max_iterations": 0},
        workflows={"default": [{"agent": agent, "task": task} for agent, task in stages]},
    )
    debug = FIX | {"sh": "rm -f broken", "gate": "debug"}
    quick.script(implement={"write": {"broken": ""}}, debug=debug, review=[findings(), findings("BLOCK")])
    quick.start()
    wait_until(lambda: quick.calls("review"))
    quick.open("check")
    crash_at(quick, "debug")
    assert "open BLOCK" in quick.json("resume", "last", code=1)["reason"]


@pytest.fixture
def asking(quick):
    quick.script(implement=[{"write": {"half.txt": "half\n"}} | QUESTION, FIX])
    quick.start()
    quick.wait_for("waiting")
    return quick


def test_while_waiting_on_a_question(asking):
    kill_runner(asking)
    asking.aicode("resume", "last", "--detach")
    assert asking.wait_for("waiting")["question"] == "Which sign?"
    assert asking.json("say", "last", "plus", code=0)["changed_files"] == ["calc.py", "half.txt"]
    assert asking.steps_called() == ["implement", "implement", "review"]


def test_a_question_can_be_answered_while_the_runner_is_dead(asking):
    kill_runner(asking)
    asking.aicode("say", "last", "plus", "--detach")
    asking.wait_for("verified")
    assert "The answer: plus" in asking.calls("implement")[1]["prompt"]


def test_hand_edits_outlive_a_second_crash(asking):
    Path(kill_runner(asking)["workspace"], "mine.txt").write_text("by hand\n")
    asking.aicode("resume", "last", "--detach")
    asking.wait_for("waiting")
    kill_runner(asking)
    asking.aicode("resume", "last", "--detach")
    asking.wait_for("waiting")
    assert asking.json("say", "last", "plus", code=0)["changed_files"] == ["calc.py", "half.txt", "mine.txt"]


@pytest.mark.parametrize("applied", [False, True])
def test_during_a_follow_up(quick, applied):
    quick.script(implement=FIX, follow_up=[{"write": {"half.txt": ""}, "gate": "more"}, {"write": {"rest.txt": ""}}])
    quick.run(code=0)
    if applied:
        quick.aicode("apply", "last")
    quick.aicode("say", "last", "and the rest", "--detach")
    crash_at(quick, "more")
    files = ["half.txt", "rest.txt"] if applied else ["calc.py", "half.txt", "rest.txt"]
    resumes_to(quick, files, ["implement", "review", "follow-up", "follow-up", "review"])
    assert quick.calls("follow-up")[1]["prompt"].count("and the rest") == 1


def test_a_crashed_recheck_for_a_branch_lends_its_verdict_to_no_other_tree(quick):
    quick.git("config", "user.name", "Tester")
    quick.git("config", "user.email", "tester@example.invalid")
    quick.write({"uncommitted.txt": ""})
    quick.script(implement={"write": {"broken": ""}}, repair=FIX | {"sh": "rm broken"})
    quick.run("--check", f"test -e uncommitted.txt || {gate(quick, 'trial')}; ! cat broken", code=0)
    with ThreadPoolExecutor() as pool:
        pool.submit(quick.aicode, "branch", "last", code=None)
        crash_at(quick, "trial")
    run = quick.json("rewind", "last", "implement")
    assert (run["status"], run["changed_files"]) == ("failed", ["broken"])


def test_a_resume_that_comes_after_the_end_calls_no_agent(quick):
    quick.script(implement={"write": {"broken": ""}})
    quick.run(code=1)
    before = quick.calls()
    assert quick.json("resume", "last", code=1)["status"] == "failed"
    assert quick.calls() == before


def test_two_resumes_at_once_start_one_runner(midway):
    kill_runner(midway)
    midway.script(implement=FIX | {"gate": "again"})
    with ThreadPoolExecutor() as pool:
        pids = set(pool.map(lambda _: midway.json("resume", "last", "--detach", code=0)["pid"], range(3)))
    midway.reach("again")
    runners = {process.pid for process in midway.processes() if "aicode.engines.runner" in process.cmdline()}
    assert len(runners) == 1
    assert pids == runners
    midway.open("again")
    assert midway.json("attach", "last", code=0)["status"] == "verified"
    assert midway.steps_called() == ["implement", "implement", "review"]
