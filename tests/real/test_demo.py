"""From a fresh clone, with no agent and an empty home."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.terminal import Terminal

SOURCE = Path(__file__).parents[2]


def clone_into(folder):
    """The files as they are now, with this Python's packages in place of the install."""
    shutil.copytree(SOURCE / "aicode", folder / "aicode", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("Makefile", "pyproject.toml", "constraints.txt", ".gitignore"):
        shutil.copy(SOURCE / name, folder)
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    (folder / ".venv/bin").mkdir(parents=True)
    (folder / ".venv/bin/aicode").symlink_to(Path(sys.executable).with_name("aicode"))
    (folder / ".venv/.ready").touch()
    return folder


def test_make_run_reaches_a_verified_demo_result_in_two_keys(tmp_path, monkeypatch):
    clone, temporary = clone_into(tmp_path / "clone"), tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setenv("PYTHONPATH", str(clone))
    with Terminal(tmp_path, size=(80, 24)) as terminal:
        assert "npm install" in terminal.open(clone, "run", command=["make"]).wait_for("Watch the demo")
        terminal.press("Enter")
        terminal.wait_for("The agents are scripts")
        terminal.press("Enter")
        terminal.wait_for("it broke an old")
        assert "DEMO" in terminal.wait_for("Verified: the tests pass")
        terminal.press("Escape")
        terminal.wait_for("Leave the demo")
        terminal.press("Enter")
        terminal.wait_for("Two agents try the same task at once")
        terminal.wait_for("DEMO")
        terminal.press("q")  # with the race still going
        terminal.wait_for("No coding agent was found")
        assert not list(temporary.iterdir())
        terminal.press("q")
        terminal.wait_for("exited with 0")


def test_outside_a_repository_git_init_leads_to_the_welcome(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    command = [sys.executable, "-c", "from aicode.app.tui import open_app; open_app(None, [])"]
    with Terminal(tmp_path, size=(80, 24)) as terminal:
        terminal.open(folder, command=command).wait_for("Where to?")
        terminal.type("init")
        terminal.press("Enter")
        terminal.wait_for("Welcome to aicode, in notes")
    assert (folder / ".git").is_dir()
