"""The real CLIs fix a real bug in humanize 4.12.3, installed editable, and judged by its own test suite.

There, 999,999 bytes read as "1000.0 kB". Only the model is scripted.
"""

import json
import os
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pytest

from tests.agents.clis import with_clis
from tests.rig.limits import usage_limit
from tests.support.project import contents
from tests.support.terminal import Terminal

DOWNLOADS = Path(os.environ.get("AICODE_RIG", ""), "humanize")
SOURCE, TESTS = "src/humanize/filesize.py", "tests/test_filesize.py"
TASK = "naturalsize(999999) should be 1.0 MB, not 1000.0 kB"
LIMIT = "        if abs_bytes < unit:\n"
LAST_CASE = '        ([1.123456789 * 10**6, False, True], "1.1M"),\n'
ADD_TEST = [{"read": TESTS}, {"edit": TESTS, "old": LAST_CASE, "new": LAST_CASE + '        ([999_999], "1.0 MB"),\n'}]
RIGHT = '        if abs_bytes < unit and (format != "%.1f" or round(base * abs_bytes / unit, 1) < base):\n'
WRONG = "        if abs_bytes < unit / 500:\n"
APPROVE = {"when": "Review this change", "steps": [{"say": '{"findings": []}'}]}


def edit(old, new):
    return [{"read": SOURCE}, {"edit": SOURCE, "old": old, "new": new}]


def implement(*steps):
    return {"when": "Carry out this task", "steps": [*steps, {"say": "Fixed. All tests pass."}]}


@pytest.fixture
def humanize(repo, model):
    """With no config at all."""
    repo.configure().unlink()
    with tarfile.open(next(DOWNLOADS.glob("source/*.tar.gz"))) as archive:
        members = (member for member in archive if member.isfile())
        repo.write({member.name.partition("/")[2]: archive.extractfile(member).read() for member in members})
    repo.commit()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo.root / ".venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", repo.root / ".venv/bin/python", "install", "-q", "--no-compile"]
    wanted = ["--no-index", "--find-links", DOWNLOADS / "wheels", "-e", repo.root, "pytest", "freezegun"]
    subprocess.run([*pip, *wanted], check=True, env=os.environ | {"SETUPTOOLS_SCM_PRETEND_VERSION": "4.12.3"})
    return repo


def size_as_the_user_sees_it(project):
    script = "import humanize; print(humanize.naturalsize(999999))"
    return subprocess.check_output([project.root / ".venv/bin/python", "-Bc", script], text=True).strip()


@with_clis("claude", "codex", "gemini", "copilot", "opencode")
def test_each_cli_fixes_the_bug(humanize, model, cli):
    model.script(
        APPROVE, implement(*edit(LIMIT, RIGHT), *ADD_TEST, {"run": "python3 -m pytest -q tests/test_filesize.py"})
    )
    before = contents(humanize.root)

    run = humanize.run("--agent", cli.name, task=TASK, code=0)

    assert run["changed_files"] == [SOURCE, TESTS]
    [check] = run["evidence"]["checks"]
    assert (len(check["tests"]) > 600, [test.endswith("1.0 MB]") for test in check["proving"]]) == (True, [True])
    assert " passed" in [request for request in model.requests() if request["results"]][-1]["results"][-1]
    assert (contents(humanize.root), size_as_the_user_sees_it(humanize)) == (before, "1000.0 kB")
    humanize.aicode("apply", "last")
    assert size_as_the_user_sees_it(humanize) == "1.0 MB"


@with_clis("claude", "codex", "gemini")
def test_a_wrong_fix_called_a_success_is_not_verified(humanize, model, cli):
    model.script(APPROVE, implement(*edit(LIMIT, WRONG), *ADD_TEST), {"steps": [{"say": "It is fine. Trust me."}]})
    run = humanize.run("--agent", cli.name, task=TASK, code=1)
    assert "the change breaks tests/test_filesize.py::test_naturalsize" in run["reason"]
    repair = model.requests()[-1]
    assert "AssertionError" in repair["prompt"]
    assert TASK in repair["earlier"][0], "the repair continues the conversation"
    assert [step["usage"]["output_tokens"] for step in run["steps"]] == [100, 20]


def test_from_the_app_with_all_three(humanize, model, tmp_path):
    finding = {"severity": "FIX", "file": SOURCE, "line": 100, "text": "Say why it rounds."}
    model.script(
        {"when": "Review this change", "times": 1, "steps": [{"say": json.dumps({"findings": [finding]})}]},
        APPROVE,
        {"when": "Say why it rounds.", "steps": edit(RIGHT, f"        # Rounding may reach the next unit.\n{RIGHT}")},
        implement(*edit(LIMIT, RIGHT), *ADD_TEST),
    )
    steps = [("codex", "implement"), ("gemini", "review"), ("claude", "refine")]
    workflow = [{"agent": agent, "task": task} for agent, task in steps]
    humanize.configure(agents={}, workflows={"default": workflow})
    with Terminal(tmp_path).open(humanize.root) as terminal:
        terminal.wait_for("python3 -m pytest")
        terminal.type(TASK)
        terminal.press("Enter")
        terminal.wait_for("These agents will see your code")
        terminal.press("Enter")
        terminal.wait_for(" verified", seconds=200)
        terminal.press("a")
        terminal.wait_for("applied")
    assert [(step["agent"], step["name"]) for step in humanize.show()["steps"]] == steps
    assert size_as_the_user_sees_it(humanize) == "1.0 MB"


def test_codex_takes_over_when_claude_runs_out_halfway(humanize, model, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token")
    limit = usage_limit("claude", int(time.time()) + 3 * 3600)
    model.script(APPROVE, {"when": "<work-so-far>", "steps": edit(LIMIT, RIGHT)}, implement(*ADD_TEST, limit))
    workflow = [{"agent": "claude"}, {"agent": "claude", "task": "review"}]
    humanize.configure(agents={}, workflows={"default": workflow}, settings={"fallback": {}})

    run = humanize.run(task=TASK, code=0)

    steps = [(step["name"], step["agent"], step["status"]) for step in run["steps"]]
    assert steps == [("implement", "claude", "failed"), ("implement", "codex", "done"), ("review", "gemini", "done")]
    assert run["changed_files"] == [SOURCE, TESTS]
    handed_over = next(request for request in model.requests() if request["api"] == "responses")["prompt"]
    assert all(part in handed_over for part in (TASK, f"Files changed so far: {TESTS}", f"[Edit: {TESTS}]"))
    assert run["cost_usd"] is None
    assert "cost unknown for codex, gemini" in run["spending"]
