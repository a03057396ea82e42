"""A crash at any point of `apply` or `undo` leaves a state that either of them completes."""

import itertools
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from aicode.config.paths import data_folder
from tests.support.project import BUGGY, FIXED

EDITS = "rm -r old shape; mkdir shape; echo in > shape/inner; ln -s calc.py link; chmod +x calc.py; echo key > .env"


@pytest.fixture
def finished(quick):
    """A change with every kind of edit, and a checkout with work of the user's own."""
    quick.commit({"old/gone.txt": "gone\n", "shape": "a file\n", ".gitignore": ".env\n"})
    quick.script(implement={"write": {"calc.py": FIXED, "new/file.txt": "new\n"}, "sh": EDITS})
    quick.result = quick.run(code=0)
    quick.write({"calc.py": f"{BUGGY}# the user's\n", "staged.txt": "staged\n"})
    quick.git("add", "staged.txt")
    return quick


@pytest.fixture
def command(finished):
    """Runs a command on the last run, and returns its exit code and output."""
    program = [sys.executable, Path(__file__).with_name("crashing.py")]
    with subprocess.Popen(
        program, cwd=finished.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as forks:

        def run(verb, crash_at=0):
            print(json.dumps([crash_at, verb, "last"]), file=forks.stdin, flush=True)
            return json.loads(forks.stdout.readline())

        yield run


def crashes(project, command, verb):
    """Yields after a crash at each point in turn, with aicode's data put back before each."""
    backup = shutil.copytree(data_folder(), project.stage / "backup", symlinks=True)
    files = shutil.copytree(project.root, project.stage / "files", symlinks=True, ignore=lambda *_: [".git"])
    for point in itertools.count(1):
        code, output = command(verb, point)
        if code != -signal.SIGKILL:
            assert code == 0, output
            return
        yield
        shutil.rmtree(data_folder())
        shutil.copytree(backup, data_folder(), symlinks=True, dirs_exist_ok=True)
        subprocess.run(["rm", "-r", *(path for path in project.root.iterdir() if path.name != ".git")], check=True)
        shutil.copytree(files, project.root, symlinks=True, dirs_exist_ok=True)


@pytest.mark.parametrize("recovery", ["apply", "undo"])
@pytest.mark.parametrize("crashed", ["apply", "undo"])
def test_a_crash_at_every_point(finished, command, crashed, recovery):
    index, workspace = (finished.root / ".git/index").read_bytes(), Path(finished.result["workspace"])
    left_out = data_folder("runs") / finished.result["id"] / "left-out/.env"
    untouched = shutil.copytree(data_folder(), finished.stage / "untouched", symlinks=True)
    wanted = {"undo": finished.files()}
    assert command("apply")[0] == 0
    wanted["apply"] = finished.files()
    assert finished.read("calc.py") == f"{FIXED}# the user's\n"
    if crashed == "apply":
        assert command("undo")[0] == 0
        shutil.rmtree(data_folder())
        shutil.copytree(untouched, data_folder(), symlinks=True, dirs_exist_ok=True)

    halfway = 0
    for _ in crashes(finished, command, crashed):
        halfway += finished.files() not in wanted.values()
        code, output = command(recovery)
        assert code == 0 or "is already applied" in output or "has no apply to undo" in output, output
        assert finished.files() == wanted[recovery]
        assert left_out.exists() or (workspace / ".env").exists()
        assert recovery == "undo" or not workspace.parent.exists()
    assert halfway >= 10
    assert (finished.root / ".git/index").read_bytes() == index
