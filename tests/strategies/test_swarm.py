import json
import os
import signal
from pathlib import Path

import pytest

from aicode.engines.control.plan_files import parse_plan
from aicode.errors import UsageError
from tests.support.project import findings
from tests.support.strategies import WRITES, plan, states, swarm, task


def after(project, lane):
    """A shell command that returns once that task has been merged."""
    merged = f'grep -q \'"lane": "after-{lane}"\' {project.stage}/calls.jsonl'
    return f"until {merged}; do sleep 0.01; done"


def test_a_task_starts_once_its_own_needs_are_merged_and_a_kill_repeats_nothing(quick):
    tasks = plan(task("slow"), task("look", perspective="Researcher"), task("api", "look"), task("ui", "api"))
    script = {
        "slow:implement": [{"write": {"half.txt": "x"}, "gate": "slow"}, WRITES],
        "answer": {"say": "Use port 9."},
    }
    quick.script(plan=[plan(task("a", "b"), task("b", "a")), tasks], implement=WRITES, **script)
    swarm(quick, "--detach", code=0)
    run = quick.wait_until(lambda run: states(run).get("ui") == "done")
    assert (states(run)["slow"], run["changed_files"]) == ("working", ["api.txt", "ui.txt"])
    os.kill(run["pid"], signal.SIGKILL)
    quick.wait_for("interrupted")

    run = quick.json("resume", "last", code=0)

    assert run["changed_files"] == ["api.txt", "half.txt", "slow.txt", "ui.txt"]
    assert "wait for one another: a → b → a" in quick.calls("plan")[1]["prompt"]
    assert sorted(call["lane"] for call in quick.calls()) == ["", "", "api", "look", "slow", "slow", "ui"]
    api = next(call["prompt"] for call in quick.calls() if call["lane"] == "api")
    assert "do api" in api and "a large goal" in api and "look: Use port 9." in api

    step = next(n for n, step in enumerate(run["steps"], 1) if (step["lane"], step["name"]) == ("ui", "merge"))
    quick.aicode("rewind", "last", str(step))
    assert quick.show()["reason"] == "1 of 4 tasks not done: slow (stopped)"


def test_a_conflict_and_a_break_that_only_the_merge_shows_go_to_the_agent(quick):
    quick.configure(checks=["! (test -e one.txt && test -e clash.txt)"])
    late = after(quick, "one")
    script = {
        "one:implement": {"write": {"calc.py": "one\n", "one.txt": ""}},
        "two:implement": {"write": {"calc.py": "two\n", "two.txt": ""}, "sh": late},
        "three:implement": {"write": {"clash.txt": ""}, "sh": late},
        "mute:implement": {"write": {"calc.py": "mute\n"}, "sh": late},
        "two:redo": {"write": {"calc.py": "one\ntwo\n"}},
        "repair": {"sh": "mv clash.txt three.txt"},
    }
    tasks = plan(*map(task, ["one", "two", "three", "mute"]), task("after-one", "one"))
    quick.script(plan=tasks, implement=WRITES, **script)

    run = swarm(quick, "--workers", "8", code=3)

    assert run["changed_files"] == ["after-one.txt", "calc.py", "one.txt", "three.txt", "two.txt"]
    assert "+one\n+two" in quick.aicode("diff", "last").stdout
    assert run["reason"] == "1 of 5 tasks not done: mute (failed)"
    assert "+two" in next(call["prompt"] for call in quick.calls("redo") if call["lane"] == "two")


def test_a_failed_task_blocks_only_its_dependents_and_is_retried_alone(quick, tmp_path):
    file = tmp_path / "plan.json"
    tasks = [task("bad"), task("next", "bad"), task("good"), task("judge", "next", "good", perspective="reviewer")]
    file.write_text(json.dumps({"tasks": tasks}, indent="\t"))
    script = {"bad:implement": {"write": {"broken": "", "bad.txt": ""}}, "review": [findings("BLOCK"), findings("NIT")]}
    script["repair"] = [{"say": "I cannot."}, {"sh": "rm broken"}]
    quick.script(implement=WRITES, refine={"write": {"mended.txt": ""}}, **script)

    run = swarm(quick, "--plan", str(file), code=3)
    assert states(run) == {"bad": "failed", "next": "blocked", "good": "done", "judge": "blocked"}
    assert (run["status"], run["changed_files"]) == ("unverified", ["good.txt"])
    assert "no old failures" in quick.aicode("accept", "last", code=1).stderr

    run = quick.json("resume", "last", code=0)
    assert run["changed_files"] == ["bad.txt", "good.txt", "mended.txt", "next.txt"]
    assert sorted(call["lane"] for call in quick.calls("implement")) == ["bad", "good", "next"]
    assert [finding["severity"] for finding in run["evidence"]["review"]["findings"]] == ["NIT"]


def test_the_user_can_have_the_plan_changed_and_a_planner_with_none_fails_the_run(quick):
    quick.script(plan=[{"say": "No idea."}] * 3 + [plan(task("a")), plan(task("b"))], implement=WRITES)
    assert "writer gave no plan" in swarm(quick, "--approve", code=1)["reason"]
    quick.aicode("resume", "last", "--detach")
    quick.wait_for("waiting")
    quick.aicode("say", "last", "--detach", "call it b")
    quick.wait_until(lambda run: run["question"] and run["plan"]["tasks"][0]["id"] == "b")
    assert quick.json("say", "last", "yes", code=0)["changed_files"] == ["b.txt"]
    assert "call it b" in quick.calls("plan")[-1]["prompt"]


def test_a_plan_reads_the_same_however_it_is_saved():
    text = "Tasks:\r\n- {ID: API, task: x}\r\n- id: 2\r\n  task: y\r\n  needs: api\r\n  perspective: Doc Writer\r\n"
    assert str(parse_plan(Path("plan"), text)) == "api (implementer): x\n2 (doc_writer, after api): y"


@pytest.mark.parametrize(
    ("tasks", "complaint"),
    [
        ([], "1 to 200 tasks"),
        ([task("a"), task("A")], "'a' is used twice"),
        ([task("a", "b")], "needs 'b', which is not the id of any task"),
        ([task("a", "a")], "wait for one another: a → a"),
        ([task("../a")], "should be at most 40 letters"),
        ([task("a", perspective="testr")], "Did you mean 'tester'?"),
        ([task("a") | {"need": ["b"]}], "plan:1: unknown key 'need'. Did you mean 'needs'?"),
        (["a"], "plan:1: .*A plan is"),
    ],
)
def test_a_plan_that_cannot_be_carried_out_is_refused(tasks, complaint):
    with pytest.raises(UsageError, match=complaint):
        parse_plan(Path("plan"), json.dumps({"tasks": tasks}))


def test_what_a_task_broke_and_mended_is_remembered(quick):
    breaking = {"write": {"a.txt": "", "broken": "KeyError: currency"}}
    quick.script(plan=plan(task("a")), implement=breaking, repair={"sh": "rm broken", "say": "Default to euros."})
    swarm(quick, code=0)
    assert "Default to euros." in quick.json("run", "a KeyError for the currency", "--dry-run")["prompt"]
