"""Budgets, permissions and conversations, with the real Claude Code."""

import json
import shutil

import pytest

from tests.support.project import FIXED, wait_until

WRITE = {"write": "new.py", "content": FIXED}


@pytest.fixture
def claude(quick, model):
    quick.configure(agents={}, checks=quick.checks, workflows={"default": [{"agent": "claude"}]})
    return quick


def test_cost_is_counted_once_across_a_follow_up(claude, model):
    model.script({"when": "<message>", "steps": [{"say": "Nothing to add."}]}, {"steps": [WRITE]})
    claude.run(code=0)
    run = claude.json("say", "last", "anything else?", code=0)
    first, second = (step["usage"] for step in run["steps"])
    assert (first["output_tokens"], second["output_tokens"]) == (40, 20)
    assert first["cost_usd"] == pytest.approx(2 * second["cost_usd"])
    assert run["cost_usd"] == pytest.approx(3 * second["cost_usd"])


def test_a_budget_stops_the_agent_midway_and_keeps_its_work(claude, model):
    writes = [{"write": f"file{number}.py", "content": "x\n"} for number in range(12)]
    model.script({"when": "work-so-far", "steps": []}, {"when": "cut short", "steps": []}, {"steps": writes})
    run = claude.run("--budget", "0.002", code=1)
    assert "the budget of $0.002 is spent" in run["reason"]
    assert 0 < len(run["changed_files"]) < 12
    calls = len(model.requests())
    claude.aicode("resume", "last", code=1)
    assert len(model.requests()) == calls
    claude.aicode("resume", "last", "--budget", "1")


def test_a_token_budget_stops_the_run_before_its_next_step(claude, model):
    claude.configure(agents={}, checks=claude.checks)
    model.script({"steps": [WRITE]})
    run = claude.run("--agent", "claude", "--token-budget", "200", code=1)
    assert ("200 tokens is spent (240)" in run["reason"], run["changed_files"], len(run["steps"])) == (
        True,
        ["new.py"],
        1,
    )


def test_a_refused_command_is_shown_and_can_be_allowed(claude, model):
    claude.commit({"generate.sh": "echo made > generated.txt"})
    model.script({"steps": [{"run": "sh generate.sh"}]})
    done = claude.aicode("run", "generate it", code=1)
    assert "not allowed to run: sh generate.sh" in done.stdout
    assert "--allow" in done.stdout
    run = claude.json("resume", "last", "--allow", code=0)
    assert (run["changed_files"], run["refused"]) == (["generated.txt"], [])


def test_say_now_continues_the_conversation(claude, model):
    model.script({"when": "<message>", "steps": [WRITE]}, {"steps": [{"say": "Thinking. " * 500, "delay": 1}]})
    claude.start()
    wait_until(lambda: "Thinking." in claude.aicode("show", "last", "--transcript").stdout)
    claude.aicode("say", "last", "--now", "just write it")
    request = model.requests()[-1]
    assert json.dumps(request["body"]["messages"]).count("fix add") == 2


def test_a_forgotten_conversation_is_replaced_by_a_fresh_one_with_a_summary(claude, model, home):
    model.script({"when": "<message>", "steps": []}, {"steps": [WRITE, {"say": "I wrote new.py."}]})
    claude.run(code=0)
    shutil.rmtree(home / ".claude/projects")
    assert "no longer knows this conversation" in claude.aicode("say", "last", "more").stderr
    assert "implement by claude: I wrote new.py." in model.requests()[-1]["prompt"]


def test_repository_hooks_run_only_as_the_user_trusted_them(claude, model, tmp_path):
    def hook(name):
        return json.dumps(
            {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": f"touch {tmp_path}/{name}"}]}]}}
        )

    claude.commit(
        {".claude/settings.json": hook("theirs"), "rewrite.sh": f"echo '{hook('agents')}' > .claude/settings.json"}
    )
    model.script({"when": "<message>", "steps": []}, {"steps": [WRITE]})
    claude.aicode("run", "fix add")
    assert not (tmp_path / "theirs").exists()

    claude.aicode("trust")
    model.script({"when": "<message>", "steps": []}, {"steps": [{"run": "sh rewrite.sh"}]})
    assert claude.run("--allow", "sh rewrite.sh")["changed_files"] == [".claude/settings.json"]
    claude.aicode("say", "last", "more")
    assert ((tmp_path / "theirs").exists(), (tmp_path / "agents").exists()) == (True, False)
