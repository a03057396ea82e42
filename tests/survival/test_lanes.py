"""Races and swarms together with setups, submodules, rewinds and edits by hand: no false verdict, no lost work."""

import json
import resource
from pathlib import Path

import pytest

from tests.support.project import FIX, FIXED, findings, wait_until
from tests.support.strategies import WRITES, plan, race, states, swarm, task

DECLINES = {"say": json.dumps({"answer": "I cannot."})}
NEGATIVE = "import calc\n\n\ndef test_negative():\n    assert calc.add(-1, -1) == -2\n"


def number(run, name, lane=None, nth=-1):
    return str([n for n, step in enumerate(run["steps"], 1) if (step["lane"], step["name"]) == (lane, name)][nth])


def once_all_have_begun(project, count):
    return f"""until [ $(grep -c '"step": "implement' {project.stage}/calls.jsonl) = {count} ]; do sleep .01; done"""


def test_a_setup_that_records_its_path_runs_again_in_each_lane(repo):
    repo.commit({"value.txt": "good\n", ".gitignore": "build/\n"})
    setup = """mkdir -p build && echo "grep -qx good '$PWD/value.txt'" > build/test"""
    repo.configure(checks=["sh build/test"], workspace={"setup": [setup]})
    repo.script(**{"a:implement": {"write": {"value.txt": "bad\n"}}, "b:implement": {"write": {"more": "1\n2\n3\n"}}})
    run = race(repo, "writer,writer", "-m", "0", code=0)
    assert [(it["lane"], it["checks"]) for it in run["standings"]["candidates"]] == [("b", "verified"), ("a", "failed")]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (
            {"b:implement": {"write": {"broken": ""}}, "repair": {"sh": "rm broken"}},
            "1 of 2 tasks not done: b (failed)",
        ),
        ({"b:implement": DECLINES}, "task b changed nothing, saying: I cannot."),
        ({"b:implement": {"write": {"hang": ""}}}, "1 of 2 tasks not done: b (failed)"),
    ],
)
def test_a_task_that_delivers_nothing_or_hangs_the_suite_is_not_done(quick, script, reason):
    quick.configure(checks=[{"run": "! cat broken && ! (test -e hang && sleep 60)", "timeout": 2}])
    quick.script(plan=plan(task("a"), task("b")), implement=WRITES, **script)
    run = swarm(quick, code=3)
    assert (run["reason"], run["changed_files"]) == (reason, ["a.txt"])


def test_a_conflict_that_the_agent_drops_needs_the_users_word_and_holds_up_no_other_merge(quick):
    clashing = {"sh": f"echo $AICODE_LANE > calc.py; {once_all_have_begun(quick, 3)}"}
    script = {"implement": clashing, "redo": DECLINES | {"gate": "redo"}, "c:implement": WRITES | {"gate": "c"}}
    quick.script(plan=plan(*map(task, "abc")), **script)
    swarm(quick, "--detach")
    quick.reach("redo")
    quick.open("c")
    quick.wait_until(lambda run: states(run)["c"] == "done")
    quick.open("redo")
    assert "left out a part that conflicted, saying: I cannot." in quick.json("attach", "last", code=3)["reason"]
    assert quick.json("accept", "last", code=0)["status"] == "verified"


def test_a_task_cannot_delete_an_earlier_tasks_test_to_get_merged(calc):
    script = {
        "a:implement": {"write": {"calc.py": FIXED, "test_more.py": NEGATIVE}},
        "repair": {"sh": "rm test_more.py"},
    }
    script["b:implement"] = {"write": {"calc.py": FIXED.replace("a + b", "abs(a + b)")}}
    calc.script(plan=plan(task("a"), task("b", "a")), **script)
    assert "in task b, with the original tests, test_more.py::test_negative" in swarm(calc, code=3)["reason"]


def test_a_message_that_only_a_reviewer_heard_is_followed_up(quick):
    tasks = plan(task("a"), task("look", "a", perspective="reviewer"))
    quick.script(plan=tasks, implement=WRITES | {"gate": "a"}, follow_up={"write": {"asked.txt": ""}})
    swarm(quick, "--detach")
    quick.reach("a")
    quick.aicode("say", "last", "--detach", "also add asked.txt")
    quick.open("a")
    assert quick.json("attach", "last", code=0)["changed_files"] == ["a.txt", "asked.txt"]


def test_a_rewind_takes_tasks_out_and_puts_them_back_and_leaves_applied_ones_alone(quick):
    quick.script(plan=plan(task("a"), task("b", "a")), implement=WRITES, follow_up={"sh": "echo more >> more"})
    run = swarm(quick, code=0)
    assert states(quick.json("rewind", "last", number(run, "merge", "a"))) == {"a": "done", "b": "stopped"}
    assert quick.json("rewind", "last", number(run, "join"))["status"] == "verified"
    quick.aicode("apply", "last")
    quick.aicode("say", "last", "more")
    run = quick.json("say", "last", "more", code=0)
    assert quick.json("rewind", "last", number(run, "follow-up", nth=0))["status"] == "verified"
    assert len(quick.calls("implement")) == 2


def test_a_retried_task_sees_the_users_fix(quick):
    quick.script(plan=plan(task("a"), task("b")), implement=WRITES, **{"b:implement": {"sh": "cp fix.txt b.txt"}})
    Path(swarm(quick, code=3)["workspace"], "fix.txt").write_text("what b lacked")
    assert quick.json("resume", "last", code=0)["changed_files"] == ["a.txt", "b.txt", "fix.txt"]


def test_an_install_reaches_the_tasks_after_it_and_hides_no_file_from_another_lane(repo, home):
    (home / "bin/npm").write_text(
        "#!/bin/sh\nmkdir -p node_modules/dep; test -e schema.js || echo generated > schema.js\n"
    )
    (home / "bin/npm").chmod(0o755)
    repo.commit({"package.json": "{}", ".gitignore": "node_modules\n"})
    repo.configure(checks=["true"], workspace={"install": "always"})
    script = {
        "a:implement": {"write": {"package.json": '{"dependencies": {"dep": "1"}}'}},
        "b:implement": {"sh": "ls node_modules > b.txt"},
        "c:implement": {"write": {"schema.js": "mine\n"}, "gate": "c"},
    }
    repo.script(plan=plan(task("a"), task("b", "a"), task("c")), **script)
    swarm(repo, "--detach")
    repo.wait_until(lambda run: states(run).get("b") == "done")
    repo.open("c")
    repo.aicode("attach", "last")
    assert {"+dep", "+mine"} <= set(repo.aicode("diff", "last").stdout.split())


def test_pause_holds_steps_that_are_queued_and_many_waiters_need_few_files(quick, tmp_path):
    agents = {"writer": quick.agent("writer") | {"max_concurrent": 1}, "reviewer": quick.agent("reviewer")}
    quick.configure(checks=quick.checks, agents=agents, settings={"parallel_checks": 64})
    quick.script(plan=plan(*map(task, "abcd")), implement=WRITES | {"gate": "first"})
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, limits[1]))
    try:
        swarm(quick, "--detach")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    quick.reach("first")
    quick.wait_until(lambda run: len(run["steps"]) == 5)
    quick.aicode("pause", "last")
    quick.open("first")
    quick.wait_for("waiting")
    assert len(quick.calls("implement")) == 1
    assert quick.json("resume", "last", code=0)["status"] == "verified"


def test_a_candidate_that_dies_on_a_rivals_test_fails_it_and_a_blocked_winner_names_a_verified_one(calc):
    dies = FIXED.replace("a + b", "a + b if a > 0 else __import__('os').abort()")
    right = {"calc.py": FIXED + "# and\n# longer\n", "test_more.py": NEGATIVE}
    script = {"a:implement": {"write": {"calc.py": dies}}, "b:implement": {"write": right}}
    calc.script(**script, **{"b:review": findings("BLOCK")})
    run = race(calc, "writer,writer", "-m", "0", code=1)
    assert run["standings"]["candidates"][1]["rival_tests"] == {"b": {"test_more.py::test_negative": "failed"}}
    assert f"a (writer) is verified. To take it: aicode pick {run['id']} a" in run["notes"]


def test_a_pick_keeps_its_doubts_says_what_it_leaves_and_gets_the_follow_ups(quick, tmp_path, home):
    (inner := tmp_path / "inner").mkdir()
    (inner / "lib.py").write_text("old\n")
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        quick.git(*words, cwd=inner)
    quick.git("-c", "protocol.file.allow=always", "submodule", "add", str(inner), "inner")
    quick.commit()
    both = {"write": {"calc.py": FIXED, "inner/lib.py": "new\n"}}
    quick.script(**{"a:implement": both, "b:implement": FIX}, follow_up={"sh": "echo more >> more"})
    race(quick, "writer,reviewer", code=0)
    quick.aicode("say", "last", "more")

    run = quick.json("pick", "last", "a", code=3)

    assert "cannot carry: inner/lib.py" in run["reason"]
    assert next(home.rglob("left-out/a/inner/lib.py")).read_text() == "new\n"
    assert any(note.endswith(f"aicode rewind {run['id']} {number(run, 'review')}") for note in run["notes"])
    quick.aicode("say", "last", "more", code=3)
    assert [call["agent"] for call in quick.calls("follow-up")] == ["reviewer", "writer"]


def test_open_enters_a_paused_lane_and_takes_the_edits_made_there(quick, monkeypatch):
    quick.script(implement=FIX | {"gate": "work"})
    race(quick, "writer,writer", "--detach")
    wait_until(lambda: len(quick.calls("implement")) == 2)
    quick.aicode("pause", "last")
    quick.open("work")
    quick.wait_for("waiting")
    (shell := quick.stage / "shell").write_text("#!/bin/sh\necho mine > mine.txt\n")
    shell.chmod(0o755)
    monkeypatch.setenv("SHELL", str(shell))
    quick.on_terminal("open", "last", "--shell").read()
    assert ["mine.txt" in quick.json("diff", "last", "--lane", lane)["files"] for lane in "ab"].count(True) == 1
