"""`aicode doctor` and `aicode commit-message`."""

from aicode.engines.control.doctor import network_storage
from tests.support.project import FIXED


def examine(project, *args, code):
    return {finding["name"]: finding for finding in project.json("doctor", *args, code=code)["findings"]}


def program(home, name, script):
    (home / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
    (home / "bin" / name).chmod(0o755)


def test_a_healthy_machine_calls_no_model(calc):
    found = examine(calc, code=0)
    assert [found[name]["status"] for name in ("git", "config", "storage", "writer", "check tests")] == ["ok"] * 5
    assert "npm install" in found["codex"]["fix"]
    assert calc.calls() == []
    assert "| check tests | ok | python3 -m pytest |  |" in calc.aicode("doctor", "--markdown").stdout
    assert "✓ git" in calc.aicode("doctor").stdout


def test_live_sends_one_prompt_to_each_agent(quick):
    quick.script(reviewer={"say": "Error: Not logged in", "exit": 1})
    found = examine(quick, "--live", code=1)
    assert "answered in" in found["writer"]["detail"]
    assert (found["reviewer"]["status"], "To log in" in found["reviewer"]["fix"]) == ("problem", True)
    assert sorted(call["agent"] for call in quick.calls()) == ["reviewer", "writer"]
    assert "resting" in examine(quick, code=0)["reviewer"]["detail"]


def test_each_problem_comes_with_its_fix(quick, home):
    quick.configure(agents={"gone": {"type": "command", "command": "./gone"}}, checks=[{"name": "t", "run": "nope -x"}])
    program(home, "busctl", "echo b true")
    found = examine(quick, code=1)
    assert [found[name]["status"] for name in ("gone", "agents", "check t", "logout")] == ["problem"] * 3 + ["warning"]
    assert all(finding["fix"] for finding in found.values() if finding["status"] in ("problem", "warning"))


def test_a_broken_config_journal_or_git_is_a_finding_not_a_crash(quick, home):
    quick.configure(chekcs=[])
    assert "Did you mean 'checks'?" in examine(quick, code=1)["config"]["detail"]
    (home / "data/aicode/journal.db").write_bytes(b"not a database" * 100)
    assert "is damaged" in examine(quick, code=1)["storage"]["detail"]
    program(home, "git", "echo git version 2.25.1")
    assert examine(quick, code=1)["git"]["status"] == "problem"


def test_network_storage_is_noticed():
    assert [[finding.status for finding in network_storage(kind)] for kind in ("nfs4", "ext4")] == [["warning"], []]


def test_a_commit_message_is_for_the_staged_change_by_a_local_agent(quick):
    quick.configure(agents={"hosted": quick.agent("hosted"), "small": quick.agent("small") | {"offline": True}})
    assert "Nothing is staged" in quick.aicode("commit-message", code=2).stderr
    quick.write({"calc.py": FIXED})
    quick.git("add", "calc.py")
    quick.write({"calc.py": "unstaged"})
    quick.script(small={"say": "```\nFix the sign in add\n```"})
    assert quick.aicode("commit-message").stdout == "Fix the sign in add\n"
    [call] = quick.calls()
    assert ("+    return a + b" in call["prompt"], "unstaged" in call["prompt"]) == (True, False)

    quick.script(small={"exit": 1})
    assert "--agent" in quick.aicode("commit-message", code=1).stderr
    assert [call["agent"] for call in quick.calls()] == ["small", "small"]


def test_an_agent_that_is_merely_on_path_is_not_sent_the_change_unasked(quick, home, tmp_path):
    quick.configure(agents={})
    program(home, "codex", f"touch {tmp_path}/called")
    quick.write({"calc.py": FIXED})
    quick.git("add", "calc.py")
    quick.aicode("commit-message", code=2)
    assert not (tmp_path / "called").exists()
