"""No process outlives its step, and none but a run's own is ever signalled."""

import fcntl
import os
import subprocess

import pytest

from aicode.config.paths import data_folder
from tests.support.project import FIX, wait_until
from tests.survival.faults import gate, kill_runner, locked_journal, stubborn, stubborn_alive

GONE = [False, False]


@pytest.fixture
def stranger(midway):
    """A process in the workspace, with the dead runner's pid as far as the run's own records go."""
    run = kill_runner(midway)
    namesake = os.environ | {"AICODE_RUN": run["id"], "AICODE_PROCESS": f"{run['id']}/"}  # of another data folder
    with subprocess.Popen(["sleep", "600"], cwd=run["workspace"], env=namesake, start_new_session=True) as process:
        process.lock = data_folder("locks") / f"run-{run['id']}"
        assert int(process.lock.read_text()) == run["pid"]
        process.lock.write_text(f"{process.pid:10}")
        yield process
        process.kill()


def test_cancel_ends_an_agents_grandchildren(quick):
    quick.script(implement=FIX | {"sh": stubborn(quick), "gate": "edit"})
    quick.start()
    quick.reach("edit")
    assert stubborn_alive(quick) == [True, True]
    run = quick.json("cancel", "last", code=0)
    assert (run["status"], run["changed_files"]) == ("cancelled", ["calc.py"])
    assert stubborn_alive(quick) == GONE


def test_cancel_ends_a_checks_grandchildren(quick):
    quick.start("--check", f"{stubborn(quick)}; {gate(quick, 'check')}")
    quick.reach("check")
    assert quick.json("cancel", "last", code=0)["status"] == "cancelled"
    assert stubborn_alive(quick) == GONE


def test_an_agents_timeout_ends_its_grandchildren(quick):
    quick.configure(agents={"writer": quick.agent("writer") | {"timeout": 3}})
    quick.script(implement=FIX | {"sh": stubborn(quick), "gate": "never"})
    run = quick.run(code=1)
    assert "Still working after 3s" in run["reason"]
    assert run["changed_files"] == ["calc.py"]
    assert stubborn_alive(quick) == GONE


def test_a_checks_timeout_ends_its_grandchildren(quick):
    quick.configure(checks=[{"name": "tests", "run": f"{stubborn(quick)}; sleep 600", "timeout": 3}])
    assert "tests proves nothing" in quick.run(code=3)["reason"]
    assert stubborn_alive(quick) == GONE


def test_cancel_gets_through_a_locked_database(midway):
    with locked_journal():
        assert midway.json("cancel", "last", code=0)["status"] == "cancelled"
        wait_until(lambda: not midway.processes())
    assert midway.json("diff", "last")["files"] == ["half.txt"]
    assert midway.show()["status"] == "cancelled"
    assert midway.json("resume", "last", code=0)["changed_files"] == ["calc.py", "half.txt"]


@pytest.mark.parametrize("command", ["resume", "cancel"])
def test_a_dead_runners_leftovers_are_ended(quick, command):
    quick.script(implement=[{"sh": stubborn(quick), "gate": "edit"}, FIX])
    quick.start()
    quick.reach("edit")
    kill_runner(quick)
    assert stubborn_alive(quick) == [True, True]
    quick.aicode(command, "last")
    assert stubborn_alive(quick) == GONE


def test_resume_spares_a_stranger_with_a_reused_pid(midway, stranger):
    assert midway.json("resume", "last", code=0)["status"] == "verified"
    assert stranger.poll() is None


def test_cancel_spares_a_stranger_while_the_lock_changes_hands(midway, stranger):
    with stranger.lock.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # as a front end has it, an instant before it wipes the old pid
        refusal = midway.aicode("cancel", "last", code=None)
    assert stranger.poll() is None
    assert "open in another terminal" in refusal.stderr
