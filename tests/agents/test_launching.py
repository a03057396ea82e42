"""The parts of a command line that hold whatever the CLI then does."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aicode.engines.agents.allowance import allowed, pattern
from aicode.engines.agents.arguments import own_command
from aicode.engines.agents.buffers import Lines, Tail
from aicode.engines.agents.gemini import prompt as gemini_prompt
from aicode.engines.agents.interactive import interactive_command
from aicode.engines.agents.interface import Agent, Notice
from tests.agents.asking import asked, request_in


@pytest.mark.parametrize(
    ("command", "rules"),
    [
        (" python3 -m pytest -q\n", [("python3 -m pytest -q", True)]),
        ("pytest -k 'a && (b; c)'", [("pytest -k 'a && (b; c)'", True)]),
        ("cd web && npm test", [("cd web", False), ("npm test", True)]),
        ("make\nsh a.sh; A='b c'", [("make", False), ("sh a.sh", False), ("A='b c'", False)]),
        *((text, []) for text in ["", "a | sh", "a > b", "a $(b)", 'a "`b`"', "(a)", "a & b", "a 'b", "a # b; sh"]),
    ],
)
def test_shell_text_never_allows_more_than_it_says(command, rules):
    assert allowed([command]) == rules


def test_the_pattern_matches_what_is_allowed_and_no_more(root):
    allows = re.compile(pattern(request_in(root, commands=["check", "cd web && npm test", "a | b", "x '*'"]))).fullmatch
    fine = ["check", "check -k 'a; b' 2>&1", f"cd {root} && check", "cd web\nnpm test -- x; check", "a | b", "x '*' y"]
    barred = ["", "checks", "check; b", "check & b", "check | b", "check $(b)", "check `b`", "check > f", "> f", "b"]
    barred += [
        "check 2>&1f",
        "check\nb",
        "A=1 check",
        "cd / && check",
        "cd web x",
        "a | b c",
        "x 'y'",
        "check #'\nb\n'",
    ]
    assert [text for text in fine + barred if allows(text)] == fine
    assert not allows("check a; " * 5000 + "b")
    assert not re.fullmatch(pattern(request_in(root)), "")


@pytest.mark.parametrize("cli", ["claude", "gemini"])
async def test_a_command_that_cannot_be_allowed_is_mentioned(cli, stub, root):
    [notice] = (await asked(stub("true", cli), root, commands=["make", "make | sh"])).of(Notice)
    assert "`make | sh`" in notice.text


@pytest.mark.parametrize("path", [".opencode/plugins/a.ts", ".opencode/plugin/.a.js", "opencode.jsonc"])
async def test_opencode_is_not_started_among_plugins_that_must_not_run(path, stub, root):
    (root / path).parent.mkdir(parents=True)
    (root / path).write_text('{"plugin": ["a"]}')
    agent = stub("touch started", "opencode")
    assert path in (await asked(agent, root, edits=False, project_settings=True)).outcome.message
    assert not (root / "started").exists()
    await asked(agent, root, project_settings=True)
    assert (root / "started").exists()


def test_the_users_arguments_are_kept_but_for_those_that_aicode_decides():
    command = ["codex", "exec", "-s", "danger-full-access", "--profile", "quick", "--yolo", "--model=old"]
    assert own_command(Agent("a", "codex", command)) == ["codex", "exec", "--profile", "quick", "--model=old"]
    assert own_command(Agent("a", "codex", command, "new")) == ["codex", "exec", "--profile", "quick", "--model", "new"]


def test_interactive_commands():
    codex = interactive_command(Agent("a", "codex", ["codex", "exec", "-p", "quick"]), "id", Path("/w"))
    assert codex == ["codex", "-p", "quick", "resume", "--no-daemon", "-C", "/w", "id"]
    assert interactive_command(Agent("a", "claude", ["claude", "-p"]), "id", Path("/w")) == ["claude", "--resume=id"]
    opencode = interactive_command(Agent("a", "opencode", ["opencode", "run"]), "id@0", Path("/w"))
    assert opencode == ["opencode", "--session=id", "/w"]
    assert interactive_command(Agent("a", "command", ["a"]), "id", Path("/w")) is None


def test_geminis_attachments_join_to_the_prompt_and_stay_within_its_limits(root):
    prompt = "@a\n" + "line\n" * 4500 + "x" * 4000 + "\n" + "😀" * 2500 + "\n\nend\n"
    _, folder = gemini_prompt.deliver(request_in(root, prompt=prompt))
    parts = [path.read_text() for path in sorted(folder.iterdir())]
    assert "".join(parts) == prompt
    assert max(part.count("\n") for part in parts) < 2000
    assert max(len(line.encode("utf-16-le")) for part in parts for line in part.split("\n")) <= 2 * 2000


@given(st.lists(st.text("ab\n")))
def test_buffers_do_not_depend_on_how_output_is_split(fragments):
    lines, tail, whole = Lines(3), Tail(5), "".join(fragments)
    for fragment in fragments:
        tail.add(fragment)
    assert str(tail) == whole[-5:]
    assert [line for each in [*fragments, "\n"] for line in lines.feed(each)] == [line[:3] for line in whole.split()]


@pytest.mark.parametrize(
    ("module", "heavy"),
    [("catalog", "pexpect"), ("interactive", "pexpect"), ("ask", "pydantic"), ("health", "pydantic")],
)
def test_imports_stay_light(module, heavy):
    script = f"import sys, aicode.engines.agents.{module}; print({heavy!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
