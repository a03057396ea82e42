"""A locked database, a deleted workspace and a moved repository: a clear message, and nothing lost."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.project import FIX, FIXED, wait_until
from tests.survival.faults import gate, kill_runner, locked_journal

FIRST_OPENS = """
import asyncio, os, sys
from aicode.engines.runs.journal import open_journal

async def write(name):
    async with open_journal(60) as journal:
        await journal.remember("", "trust", [name])
        return len(await journal.facts("", "trust"))

for attempt in range(10):
    os.environ["XDG_DATA_HOME"] += "x"
    start, go = os.pipe()
    for number in range(8):
        if not os.fork():
            os.read(start, 1)
            asyncio.run(write(str(number)))
            os._exit(0)
    os.write(go, bytes(8))
    for number in range(8):
        os.wait()
    if not os.fork():  # the journal's thread must stay out of the process that forks
        print(asyncio.run(write("last")), flush=True)
        os._exit(0)
    os.wait()
"""


def move(project):
    project.root = project.root.rename(project.root.with_name(f"{project.root.name}, moved"))


def test_simultaneous_first_opens_of_the_journal():
    done = subprocess.run([sys.executable, "-c", FIRST_OPENS], capture_output=True, text=True, check=False)
    assert (done.stderr, done.stdout.split()) == ("", ["9"] * 10)


def test_a_locked_database_refuses_changes_and_allows_reading(quick):
    applied, waiting = quick.run(code=0)["id"], quick.run(code=0)["id"]
    quick.script(implement={"write": {"other.txt": ""}})
    other = quick.run(code=0)["id"]
    quick.aicode("apply", applied)
    before = quick.files(), quick.json("runs")
    commands = [["apply", other], ["discard", waiting, "--force"], ["run", "another", "--yes"]]
    with locked_journal(), ThreadPoolExecutor() as pool:
        for refusal in pool.map(lambda words: quick.aicode(*words, code=1), commands):
            assert "journal.db locked. Close it and try again." in refusal.stderr
        assert (quick.files(), quick.json("runs")) == before
    assert quick.json("apply", other, code=0)["files"] == ["other.txt"]


def test_a_run_waits_out_a_locked_database(midway):
    with locked_journal():
        midway.open("edit")
        wait_until(lambda: [process.pid for process in midway.processes()] == [midway.started["pid"]])
    assert midway.json("attach", "last", code=0)["changed_files"] == ["half.txt"]
    assert midway.steps_called() == ["implement", "review"]


def test_a_finished_run_needs_no_workspace(quick):
    quick.script(implement=FIX, follow_up={"write": {"more.txt": ""}})
    workspace = Path(quick.run(code=0)["workspace"])
    shutil.rmtree(workspace)
    run = quick.json("say", "last", "more", code=0)
    assert run["changed_files"] == ["calc.py", "more.txt"]
    assert "The workspace was gone, so it was made again from the last checkpoint." in run["notes"]
    shutil.rmtree(workspace.parent)
    quick.aicode("apply", "last")
    assert quick.read("calc.py") == FIXED


def test_an_interrupted_run_goes_on_without_its_workspace(quick):
    quick.start("--check", gate(quick, "check"))
    quick.reach("check")
    shutil.rmtree(kill_runner(quick)["workspace"])
    quick.open("check")
    assert quick.json("resume", "last", code=0)["changed_files"] == ["calc.py"]
    assert quick.steps_called() == ["implement", "review"]


@pytest.mark.parametrize("phase", ["edit", "check"])
@pytest.mark.parametrize("folder", ["files", "whole"])
def test_a_workspace_deleted_under_a_live_run(quick, phase, folder):
    # An agent's next write makes the folder again, which must not read as the deletion of every other file.
    write_again = '; mkdir -p "$PWD"' if folder == "whole" else ""
    quick.script(implement=FIX, follow_up={"write": {"more.txt": ""}, "sh": gate(quick, "edit") + write_again})
    quick.open("check" if phase == "edit" else "edit")
    workspace = Path(quick.run("--check", f"test ! -e more.txt || {gate(quick, 'check')}; cat calc.py")["workspace"])
    quick.aicode("say", "last", "more", "--detach")
    quick.reach(phase)
    shutil.rmtree(workspace.parent if folder == "whole" else workspace)
    quick.open(phase)
    run = quick.json("attach", "last", code=1)
    assert run["status"] == "interrupted"
    assert run["reason"].startswith("The workspace was deleted")
    assert quick.json("resume", "last", code=0)["changed_files"] == ["calc.py", "more.txt"]
    assert len(quick.calls("follow-up")) == 1 + (phase == "edit")


def test_a_run_outlives_a_move_of_its_repository(midway):
    move(midway)
    midway.open("edit")
    run = midway.started["id"]
    assert midway.json("attach", run, code=0)["status"] == "verified"
    refusal = midway.aicode("apply", run, code=2, cwd=midway.stage)
    assert "no longer at" in refusal.stderr
    midway.aicode("apply", "last")
    assert midway.read("half.txt") == "half\n"
    move(midway)
    midway.aicode("undo", "last")
    assert not (midway.root / "half.txt").exists()


def test_an_interrupted_run_resumes_where_its_repository_is_now(midway):
    run = kill_runner(midway)["id"]
    move(midway)
    assert [listed["id"] for listed in midway.json("runs")] == [run]
    assert midway.json("resume", "last", code=0)["changed_files"] == ["calc.py", "half.txt"]


def test_another_repository_does_not_adopt_it(quick, tmp_path):
    run = quick.run(code=0)["id"]
    move(quick)
    quick.git("init", "-q", "other", cwd=tmp_path)
    assert quick.json("runs", cwd=tmp_path / "other") == []
    assert "no longer at" in quick.aicode("apply", run, code=2, cwd=tmp_path / "other").stderr
