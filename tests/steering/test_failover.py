"""No run sits stuck on one agent."""

import time
from datetime import UTC, datetime

import pytest

from tests.support.project import FIX, findings, wait_until

NO_LOGIN = {"say": "Error: Not logged in", "exit": 1}
HALF = {"write": {"half.py": ""}}


def limit(seconds, exit_code=1):
    """Worked out when the agent runs, however long that takes to start."""
    say = f'import time; print(time.strftime("You\'ve hit your usage limit. Try again at %Y-%m-%dT%H:%M:%SZ.", time.gmtime(time.time() + {seconds})))'  # noqa: E501
    return {"sh": f"python3 - <<'END'\n{say}\nEND", "say": "", "exit": exit_code}


def attempts(run):
    return [f"{step['agent']} {step['status']}" for step in run["steps"]]


@pytest.fixture
def team(quick):
    """Agents a, b, c and d, where a is asked to implement."""

    def configure(*, step=(), agents=(), steps=(), **settings):
        everyone = {name: quick.agent(name) | dict(agents).get(name, {}) for name in "abcd"}
        workflow = [{"agent": "a", **dict(step)}, *steps]
        quick.configure(
            agents=everyone, workflows={"default": workflow}, checks=quick.checks, settings={"fallback": {}} | settings
        )

    quick.set_up = configure
    configure()
    return quick


@pytest.mark.parametrize("exit_code", [0, 1])
def test_the_next_agent_gets_the_task_the_edits_and_the_progress(team, exit_code):
    said = {"sh": f"echo Renamed the helper.; {limit(3600)['sh']}"} if exit_code else {}
    team.script(a=HALF | limit(3600, exit_code) | said, b=FIX | {"sh": "test -e half.py"})
    run = team.run(code=0)
    assert (attempts(run), run["changed_files"]) == (["a failed", "b done"], ["calc.py", "half.py"])
    assert run["notes"] == ["b takes over the implement step from a, which failed."]
    for part in (
        "fix add",
        "Files changed so far: half.py",
        "implement by a: It stopped",
        *["Renamed the helper."] * exit_code,
    ):
        assert part in team.calls()[1]["prompt"]


def test_the_order_is_the_steps_fallback_then_the_map_then_anyone(team):
    team.set_up(step={"fallback": "d"}, fallback={"map": {"a": "c"}})
    team.script(a=NO_LOGIN, d={"exit": 1}, c=NO_LOGIN, b=FIX)
    assert attempts(team.run(code=0)) == ["a failed", "d failed", "c failed", "b done"]


def test_whoever_took_over_goes_on_with_the_repairs(team):
    team.script(a={"exit": 1}, b=[{"write": {"broken": ""}}, FIX | {"sh": "rm broken"}])
    assert attempts(team.run(code=0)) == ["a failed", "b done", "b done"]


def test_a_review_goes_to_someone_other_than_the_writer(team):
    team.set_up(steps=[{"agent": "d", "task": "review"}])
    team.script(a=FIX, d=NO_LOGIN, b=findings())
    assert attempts(team.run(code=0)) == ["a done", "d failed", "b done"]


def test_when_nobody_can_it_says_why_and_resume_tries_them_all_again(team):
    team.script(a=[NO_LOGIN, FIX], b=NO_LOGIN, c=NO_LOGIN, d=NO_LOGIN)
    assert team.run(code=1)["reason"].count("could not implement") == 4
    assert attempts(team.json("resume", "last", code=0))[4:] == ["a done"]


def test_handing_over_can_be_switched_off(team):
    team.set_up(step={"fallback": "b"}, fallback={"enabled": False})
    team.script(a=NO_LOGIN, b=FIX)
    assert attempts(team.run(code=1)) == ["a failed"]


def test_a_local_agent_never_hands_over_to_a_hosted_one_unless_it_is_named(team):
    local = {"a": {"offline": True}, "d": {"offline": True}}
    team.script(a={"exit": 1}, d={"exit": 1}, b=FIX)
    team.set_up(agents=local)
    assert attempts(team.run(code=1)) == ["a failed", "d failed"]
    team.set_up(agents=local, fallback={"map": {"a": "b"}})
    assert attempts(team.run(code=0)) == ["a failed", "b done"]
    assert attempts(team.run("--offline", "-w", "quick", code=1)) == ["a failed", "d failed"]


def test_code_goes_to_no_agent_that_was_not_approved(quick, home, tmp_path):
    (home / "bin/gemini").write_text(f"#!/bin/sh\ntouch {tmp_path}/called\n")
    (home / "bin/gemini").chmod(0o755)
    quick.configure(agents={"a": quick.agent("a")}, checks=quick.checks, settings={"fallback": {}})
    quick.script(a=NO_LOGIN)
    quick.aicode("run", "x", "--agent", "a", code=1)
    assert not (tmp_path / "called").exists()
    quick.aicode("trust")
    quick.aicode("run", "x", "--agent", "a", code=1)
    assert (tmp_path / "called").exists()


def test_a_silent_agent_is_ended_and_replaced(team):
    team.set_up(idle_timeout=3, step={"fallback": "b"})
    team.script(a={"gate": "never"}, b=FIX)
    run = team.run(code=0)
    assert "idle_timeout" in run["steps"][0]["summary"]


def test_prose_about_rate_limits_is_not_a_limit(team):
    team.script(a=FIX | {"say": 'I now handle HTTP 429: users see "You\'ve hit your limit · resets 2pm (UTC)".'})
    assert attempts(team.run(task="handle rate limits", code=0)) == ["a done"]


def test_with_nobody_left_the_run_waits_for_the_reset_and_goes_on_by_itself(team):
    team.set_up(fallback={"enabled": False})
    team.script(a=[HALF | limit(2), FIX])
    done = team.aicode("run", "fix add")
    assert "Waiting: a is at its limit until" in done.stderr
    assert (attempts(team.show()), team.show()["changed_files"]) == (["a failed", "a done"], ["calc.py", "half.py"])


def test_a_limit_holds_for_every_run_until_a_probe_succeeds(team):
    team.set_up(fallback={"enabled": False})
    team.script(a=limit(7200))
    first = team.wait_for("waiting", team.start()["id"])
    assert first["waiting_until"] == pytest.approx(time.time() + 7200, abs=300)
    assert datetime.fromtimestamp(first["waiting_until"], UTC).astimezone().strftime("until %H:%M") in first["reason"]
    second = team.wait_for("waiting", team.start()["id"])
    assert len(team.calls()) == 1

    team.script(a=FIX)
    team.aicode("doctor", "--live")
    assert [team.json("attach", run["id"])["status"] for run in (first, second)] == ["verified"] * 2


def test_a_failing_agent_is_rested_for_later_runs(team):
    team.script(a=NO_LOGIN, b=FIX)
    team.run(code=0)
    run = team.run(code=0)
    assert attempts(run) == ["b done"]
    assert "which is resting after a failure" in run["notes"][0]
    assert [agent["name"] for agent in team.json("agents") if agent["resting"]] == ["a"]


def test_steps_beyond_an_agents_limit_queue_visibly(team):
    team.set_up(agents={"a": {"max_concurrent": 1}})
    team.script(a=FIX | {"gate": "working"})
    first = team.start()["id"]
    team.reach("working")
    second = team.start()["id"]
    wait_until(lambda: "implement · a: queued" in team.aicode("show", second).stdout)
    assert len(team.calls()) == 1
    team.open("working")
    assert [team.json("attach", run)["status"] for run in (first, second)] == ["verified"] * 2
