"""Every test runs with a scratch home, a PATH with no agent on it, and no keys."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, settings

from tests.support.project import BUGGY, FIX, TESTS, Project

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

AGENT_CLIS = {"claude", "codex", "gemini", "gemini-cli", "copilot", "opencode", "aider", "ollama"}
SYSTEM_FOLDERS = [Path(shutil.which("git")).parent, *map(Path, ["/usr/bin", "/bin", "/usr/sbin", "/sbin"])]


@pytest.fixture(scope="session")
def system_bin(tmp_path_factory):
    """The system's programs, less any coding agent and any Python."""
    folder = tmp_path_factory.mktemp("system-bin")
    programs = {path.name: path for parent in reversed(SYSTEM_FOLDERS) for path in parent.glob("*")}
    for name, path in programs.items():
        if name not in AGENT_CLIS and not name.startswith(("python", "pytest", "pip")):
            (folder / name).symlink_to(path)
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, system_bin, monkeypatch):
    """The scratch home. Programs put in its `bin` come first on PATH; Python is the one that runs the tests."""
    home = tmp_path / "home"
    (home / "bin").mkdir(parents=True)
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    environment = {
        "HOME": home,
        "PATH": f"{home / 'bin'}:{Path(sys.executable).parent}:{system_bin}",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "XDG_DATA_HOME": home / "data",
        "XDG_CONFIG_HOME": home / "config",
        "XDG_CACHE_HOME": home / "cache",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": tmp_path,
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    return home


@pytest.fixture
def repo(tmp_path, home):
    """An empty repository, with a scripted writer and reviewer in the user's config."""
    project = Project(tmp_path / "my project", tmp_path / "stage")
    yield project
    for process in project.processes():
        with suppress(psutil.Error):
            process.kill()


@pytest.fixture
def calc(repo):
    """A bug in calc.py, a pytest suite that shows it, and a writer that fixes it."""
    repo.commit(
        {"calc.py": BUGGY, "test_calc.py": TESTS, "pytest.ini": "[pytest]\naddopts = --disable-plugin-autoload\n"}
    )
    repo.script(implement=FIX)
    return repo


@pytest.fixture
def quick(repo):
    """Like `calc`, but judged by an instant shell check, which passes until a file named `broken` exists."""
    repo.commit({"calc.py": BUGGY})
    repo.script(implement=FIX)
    repo.checks = [{"name": "tests", "run": "! cat broken"}]
    repo.configure(checks=repo.checks)
    return repo
