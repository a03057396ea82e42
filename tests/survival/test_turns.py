"""What one turn leaves to the next, and what a replay must not do differently."""

import shlex

import pytest

from tests.support.project import AICODE, FIX, FIXED, findings, wait_until
from tests.support.strategies import WRITES, finish, plan, swarm, task, team, to
from tests.survival.faults import kill_runner


@pytest.mark.parametrize("command", [["run", "-w", "quick"], ["team"]])
def test_work_that_was_cancelled_halfway_is_not_verified_by_a_rebase(quick, command):
    working = [{"write": {"half.txt": ""}, "gate": "half"}, to("project_manager") | FIX]
    quick.script(project_manager=[to("dev"), to("dev"), finish()], software_developer=working, implement=working)
    quick.aicode(*command, "fix add", "--yes", "--detach")
    quick.reach("half")
    quick.aicode("cancel", "last")
    quick.aicode("apply", "last", "--rebase", code=None)
    assert (quick.show()["reason"], quick.show()["taken"]) == ("it was stopped before it had finished", None)
    assert quick.json("resume", "last", code=0)["changed_files"] == ["calc.py", "half.txt"]


def test_the_dynamic_workflows_fallback_reviews_every_turn(quick):
    reviews = [findings() | {"gate": "first"}, findings() | {"gate": "second"}, findings("BLOCK")]
    quick.script(route={"say": "No idea."}, implement=FIX, review=reviews, follow_up={"sh": "echo more >> more"})
    quick.start("-w", "dynamic")
    for gate in ("first", "second"):
        quick.reach(gate)
        quick.aicode("say", "last", "--detach", "more")
        quick.open(gate)
    assert "open BLOCK" in quick.json("attach", "last", code=1)["reason"]


def test_a_replay_does_not_retry_a_failed_turn_that_the_team_has_moved_past(quick):
    testing = [{"gate": "qa"}, to("project_manager") | FIX]
    quick.script(
        project_manager=[to("dev"), finish()], software_developer={"gate": "dev", "exit": 1}, qa_engineer=testing
    )
    team(quick, "--detach")
    quick.reach("dev")
    quick.aicode("say", "last", "--detach", "@qa look")
    quick.open("dev")
    quick.reach("qa")
    kill_runner(quick)
    assert quick.json("resume", "last", code=0)["changed_files"] == ["calc.py"]
    assert [call["role"] for call in quick.calls()].count("software_developer") == 1


def test_a_hook_can_apply_the_run_that_has_ended(quick):
    quick.configure(checks=quick.checks, hooks={"run_end": f"{shlex.join(AICODE)} apply $AICODE_RUN"})
    quick.run(code=0)
    wait_until(lambda: not quick.processes())
    assert quick.read("calc.py") == FIXED


@pytest.mark.parametrize("hiding", ["echo '*.env -diff' > .gitattributes", "iconv -t utf-16 a.env > b.env; rm a.env"])
def test_a_secret_is_found_in_what_git_calls_binary(quick, hiding):
    quick.script(implement={"write": {"a.env": "KEY=AKIA" + "Q3EGRZ7XW5TJ2MNP\n"}, "sh": hiding})
    assert "it adds a secret" in quick.run("-m", "0", code=1)["reason"]


def test_advice_to_a_task_that_fails_again_is_tried_once(quick):
    quick.script(plan=plan(task("a"), task("b")), implement=WRITES, **{"b:implement": {"exit": 1}})
    swarm(quick, code=3)
    quick.aicode("say", "last", "--detach", "try harder")
    wait_until(lambda: len(quick.calls("implement")) > 3 or not quick.processes())
    assert [call["lane"] for call in quick.calls("implement")].count("b") == 2
