"""The real CLIs, pointed at a scripted model. tests/rig/README.md says how to run these tests."""

import json
import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.interface import Agent
from tests.rig.model_server import ModelServer

# Read on import, since each test starts from an empty environment.
RIG = os.environ.get("AICODE_RIG")
NODE = shutil.which("node")
MACHINE_SETTINGS = [Path("/etc", name) for name in ("claude-code", "codex", "gemini-cli", "opencode", "github-copilot")]
ACP_OPTIONS = {"gemini": "--acp", "copilot": "--acp", "opencode": "acp"}


class Model:
    def __init__(self, server: ModelServer):
        self._server, self.url = server, server.url
        self.script()

    def offer(self, *names):
        """Put more of the pinned CLIs on PATH."""
        for name in names:
            if not (link := Path.home() / "bin" / name).exists():
                link.symlink_to(Path(RIG, "bin", name))

    def script(self, *rules):
        """Replace the rules. Each is `{"when": TEXT, "times": N, "steps": [...]}`."""
        draft = self._server.script.with_suffix(".draft")
        draft.write_text(json.dumps({"rules": rules}))
        draft.replace(self._server.script)

    def stop(self):
        """From now on, connections are refused."""
        self._server.shutdown()
        self._server.server_close()

    def requests(self):
        """The calls to the model so far, less the CLIs' own housekeeping."""
        *lines, _unfinished = self._server.log.read_text().split("\n")
        return [entry for entry in map(json.loads, lines) if entry.get("api") and not entry["step"].get("side")]


@pytest.fixture
def model(home, tmp_path, monkeypatch):
    """The scripted model, with claude, codex and gemini on PATH and set up to call it."""
    if not RIG or not NODE or any(path for folder in MACHINE_SETTINGS for path in folder.glob("*")):
        pytest.fail("These tests need Node, the pinned CLIs and isolation. Run `make test-real`.", pytrace=False)
    (home / "bin/node").symlink_to(NODE)
    log = tmp_path / "model-requests.jsonl"
    log.touch()
    with ModelServer(tmp_path / "model-script.json", log) as server:
        setup = [Path(__file__).parent.parent / "rig" / "agent-env.sh", server.url, home]
        for line in subprocess.check_output(setup, text=True).splitlines():
            monkeypatch.setenv(*line.split("=", 1))
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        monkeypatch.setenv("OPENCODE_CONFIG", str(home / ".config/opencode/opencode.json"))  # XDG_CONFIG_HOME is moved
        monkeypatch.setenv("COPILOT_PKG_CACHE_HOME", str(Path(RIG, "cache")))  # it unpacks 235 MB there
        model = Model(server)
        model.offer("claude", "codex", "gemini")
        yield model
        server.shutdown()


@pytest.fixture(params=CLIS)
def cli(request, model):
    """Each CLI in turn, as an agent. A test may also ask for "acp:gemini" and the like."""
    protocol, _, name = request.param.rpartition(":")
    model.offer(name)
    command = [shutil.which(name), *([ACP_OPTIONS[name]] if protocol else [])]
    return Agent(name, protocol or name, command, timeout=180)


@pytest.fixture
def workspace(tmp_path):
    root = tmp_path / "work.space"
    (root / "sub").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", root], check=True)
    return root
