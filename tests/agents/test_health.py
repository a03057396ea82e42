"""Examining an agent, and finding the presets."""

import json
import os

import pytest

from aicode.config.layers import Layers
from aicode.engines.agents import versions
from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.health import Health, examine
from aicode.engines.agents.interface import Agent
from aicode.engines.control.candidates import candidates

LOGGED_OUT = """case $1 in --version) echo '9.8.7 (Claude Code)';; *) echo '{"loggedIn": false}'; exit 1;; esac"""


@pytest.mark.parametrize(
    ("backend", "script", "keys", "version", "logged_in", "problem"),
    [
        ("claude", LOGGED_OUT, {}, "9.8.7", False, "not logged in"),
        ("claude", 'echo 1.0.0; test "$1" = --version', {}, "1.0.0", None, ""),
        ("copilot", "echo 'GitHub Copilot CLI 1.0.102.'", {"GH_TOKEN": "made-up"}, "1.0.102", True, ""),
        ("gemini", "echo 0.1.0-preview.2", {}, "0.1.0-preview.2", None, ""),
        ("codex", "echo 'node: not found'; exit 127", {}, None, None, "node: not found"),
        ("command", "exit 1", {}, None, None, ""),
    ],
)
async def test_what_a_program_says_of_itself(backend, script, keys, version, logged_in, problem, stub):
    health = await examine(stub(script, backend), {**os.environ, **keys})
    assert (health.version, health.logged_in) == (version, logged_in)
    assert problem in health.problem and bool(problem) == bool(health.problem) == bool(health.fix)


async def test_a_program_that_is_missing_or_hangs(stub, monkeypatch):
    assert CLIS["aider"].install in (await examine(Agent("a", "aider", ["aider"]), dict(os.environ))).fix
    assert await examine(Agent("a", "command", []), {}) != Health()
    monkeypatch.setattr(versions, "SECONDS_TO_ANSWER", 0.1)
    assert "in time" in (await examine(stub("sleep 600", "codex"), dict(os.environ))).problem


def test_presets_are_offered_once_installed_or_named(home, tmp_path):
    (home / "bin/kiro-cli").touch(0o755)
    config = tmp_path / "config.yaml"
    agents = {"goose": {}, "mine": {"type": "acp", "command": "kiro-cli acp -v"}}
    config.write_text(json.dumps({"agents": agents, "workflows": {"w": [{"agent": "qwen"}]}}))

    found = {name: each for name, each in candidates(Layers([config]), tmp_path).items() if name not in CLIS}

    kiro = str(home / "bin/kiro-cli")
    assert {name: (each.agent.command, each.problem, each.tested) for name, each in found.items()} == {
        "goose": (["goose", "acp"], "is not installed", False),
        "mine": ([kiro, "acp", "-v"], "", True),
        "kiro": ([kiro, "acp"], "", False),
        "qwen": (["qwen", "--acp"], "is not installed", False),
    }
    assert {each.agent.backend for each in found.values()} == {"acp"}
