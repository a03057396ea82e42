"""A temporary folder with the sample repository, and with settings and records that are not the user's."""

import asyncio
import os
import shlex
import signal
import socket
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from aicode.app.demo import tour
from aicode.app.demo.part import AGENTS
from aicode.app.demo.parts import PARTS
from aicode.config.keys import chosen_keys, keymap
from aicode.config.paths import config_file, config_in, user_config_folder
from aicode.config.yaml_text import block
from aicode.engines.agents.catalog import CLIS, PRESETS
from aicode.engines.workspace.checkout import Checkout
from aicode.git import Git

_README = "# bills\n\nThe sample repository of `aicode demo`.\n"
_GIT_SETTINGS = "[user]\nname = aicode demo\nemail = demo@example.invalid\n"


@contextmanager
def sandbox(*, pace: float) -> Iterator[Checkout]:
    """Moves this process into it. Afterwards its runs are stopped, and its files removed."""
    keys = chosen_keys(config_in(user_config_folder()))
    with ExitStack() as stack:
        stack.enter_context(_unwinding_on_signals())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="aicode-demo-"))).resolve()
        closed = stack.enter_context(socket.socket())
        closed.bind(("127.0.0.1", 0))  # and never listening, so that no Ollama is found
        stack.enter_context(_environment(_variables(folder, closed.getsockname()[1])))
        _write_settings(folder, pace, keys)
        checkout = _make_sample(folder / "bills")
        stack.enter_context(chdir(checkout.root))
        stack.callback(lambda: asyncio.run(tour.stop_all()))
        yield checkout


def _variables(folder: Path, closed_port: int) -> dict[str, str]:
    (folder / "gitconfig").write_text(_GIT_SETTINGS)
    others = ("VIRTUAL_ENV", "CONDA_PREFIX", "GIT_")
    return {name: value for name, value in os.environ.items() if not name.startswith(others)} | {
        **{f"XDG_{kind}_HOME": str(folder / kind.lower()) for kind in ("CONFIG", "DATA", "CACHE")},
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),  # for the check's python3
        "OLLAMA_HOST": f"127.0.0.1:{closed_port}",
        "GIT_CONFIG_GLOBAL": str(folder / "gitconfig"),
        "GIT_CONFIG_NOSYSTEM": "1",
    }


def _write_settings(folder: Path, pace: float, keys: Mapping[str, list[str]]) -> None:
    script = folder / "script.json"
    script.write_bytes(msgspec.json.encode({"pace": pace, "moves": {part.task: part.moves for part in PARTS}}))
    command = [sys.executable, "-IS", str(Path(__file__).with_name("agent.py")), str(script)]
    scripted = {name: {"type": "command", "command": shlex.join([*command, name]), "offline": True} for name in AGENTS}
    usual = keymap({})
    settings: dict[str, Any] = {
        "agents": scripted | {name: {"enabled": False} for name in (*CLIS, *PRESETS)},
        "checks": [{"name": "tests", "run": "python3 -m unittest"}],
        "settings": {"offline": {"enabled": True}, "fallback": {"enabled": False}, "parallel_checks": 4},
        "memory": {"model": "none", "download": False},
        "keys": {name: " ".join(own) for name, own in keys.items() if own != usual[name]},
    }
    user_config_folder().mkdir(parents=True)
    lines = ["# The demo's own settings, which go when it ends.", *block(settings), ""]
    config_file(user_config_folder()).write_text("\n".join(lines), encoding="utf-8")


def _make_sample(root: Path) -> Checkout:
    root.mkdir()
    files = {"README.md": _README, ".gitignore": "__pycache__/\n"}
    for name, text in (files | {name: text for part in PARTS for name, text in part.files.items()}).items():
        (root / name).write_text(text)
    git = Git(root)
    git("init", "-q", "-b", "main")
    git("add", "-A")
    git("commit", "-q", "-m", "Read prices, and split bills")
    return Checkout.around(root)


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    earlier = dict(os.environ)
    os.environ.clear()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(earlier)


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """So that a closed terminal leaves nothing behind either."""

    def leave(number: int, _: object) -> None:
        for each in earlier:
            signal.signal(each, lambda *_: None)  # a shell passes a hang-up on, so it comes twice
        sys.exit(128 + number)

    earlier = {number: signal.getsignal(number) for number in (signal.SIGHUP, signal.SIGTERM)}
    for number in earlier:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
