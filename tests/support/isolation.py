"""A scratch home, a PATH with no agent on it, and no keys: for tests and benchmarks alike."""

import os
import shutil
import socket
import sys
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

AGENT_CLIS = {"claude", "codex", "gemini", "gemini-cli", "copilot", "opencode", "aider", "ollama"}
SYSTEM_FOLDERS = [Path(shutil.which("git")).parent, *map(Path, ["/usr/bin", "/bin", "/usr/sbin", "/sbin"])]

# Bound and never listening, so the port refuses every connection and no server can take it.
_CLOSED = socket.socket()
_CLOSED.bind(("127.0.0.1", 0))
NOWHERE = f"http://127.0.0.1:{_CLOSED.getsockname()[1]}"


def link_system_programs(folder):
    """Fill a folder with the system's programs, less any coding agent, any Python, and the way to the system bus."""
    folder.mkdir(exist_ok=True)
    programs = {path.name: path for parent in reversed(SYSTEM_FOLDERS) for path in parent.glob("*")}
    for name, path in programs.items():
        if name not in AGENT_CLIS and not name.startswith(("python", "pytest", "pip", "busctl")):
            (folder / name).symlink_to(path)
    return folder


@contextmanager
def isolated(folder, system_bin):
    """Move this process into `folder` and give it a new environment. Yields the scratch home."""
    home = folder / "home"
    (home / "bin").mkdir(parents=True)
    environment = {
        "HOME": home,
        "PATH": f"{home / 'bin'}:{Path(sys.executable).parent}:{system_bin}",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "XDG_DATA_HOME": home / "data",
        "XDG_CONFIG_HOME": home / "config",
        "XDG_CACHE_HOME": home / "cache",
        "OLLAMA_HOST": NOWHERE,
        "HF_ENDPOINT": NOWHERE,
        "HF_HUB_OFFLINE": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": folder,
    } | {name: value for name, value in os.environ.items() if name.startswith("PYTEST_")}
    with patch.dict(os.environ, {name: str(value) for name, value in environment.items()}, clear=True), chdir(folder):
        yield home
