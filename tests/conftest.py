"""Every test runs with a scratch home, a PATH with no agent on it, and no keys."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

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
