"""How each real CLI fails, and that it leaves nothing behind."""

import asyncio
import os
import time

import pytest

from aicode.engines.agents.ask import ask
from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.health import Health, examine
from aicode.engines.agents.interface import Notice, Reply, ToolCall
from tests.agents.asking import asked, is_alive, pid_in, request_in
from tests.agents.clis import ACP, with_clis
from tests.rig.limits import usage_limit


@with_clis(*CLIS, "acp:gemini", "acp:copilot")
async def test_no_login(cli, model, workspace, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.delenv(name)
    for name in [name for name in os.environ if name.startswith(("COPILOT_PROVIDER", "COPILOT_OFFLINE"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"enabled_providers": ["anthropic"], "model": "anthropic/m"}')
    failure = (await asked(cli, workspace)).outcome
    assert failure.kind == "no_login", failure
    assert CLIS[cli.name].login in failure.message


@with_clis(*CLIS, *ACP)
async def test_a_401_is_not_retried_for_long(cli, model, workspace):
    model.script({"steps": [{"status": 401}]})
    failure = (await asked(cli, workspace)).outcome
    assert failure.kind == "no_login", failure
    assert len(model.requests()) <= 4


@with_clis(*CLIS, "acp:gemini", "acp:opencode")
async def test_a_usage_limit(cli, model, workspace, monkeypatch):
    reset = int(time.time()) + 3 * 3600
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token")
    model.script({"steps": [usage_limit(cli.name, reset)]})

    failure = (await asked(cli, workspace)).outcome

    assert failure.kind == "limit", failure
    assert failure.resets_at == (None if cli.name == "gemini" else pytest.approx(reset, abs=300))
    assert len(model.requests()) < (10 if cli.name == "aider" else 2)  # Aider tries again within a blink


@with_clis("claude", "copilot", "opencode", "aider")
async def test_a_retry_after_that_outlasts_the_patience_is_not_waited_for(cli, model, workspace):
    model.script({"steps": [{"status": 429, "headers": {"Retry-After": 50}}]})
    failure = (await asked(cli, workspace, retry_timeout=10)).outcome
    first, *more = model.requests()
    assert failure.kind == "limit" and failure.resets_at >= first["time"] + 49, failure
    assert len(more) < (9 if cli.name == "aider" else 1)


@with_clis(*CLIS, *ACP)
async def test_a_failing_server_is_given_up_on(cli, model, workspace):
    model.script({"steps": [{"status": 500}]})
    failure = (await asked(cli, workspace, retry_timeout=0)).outcome
    assert failure.kind == "transient", failure
    assert len(model.requests()) < 10


async def test_an_unreachable_server_is_given_up_on(cli, model, workspace):
    model.stop()
    failure = (await asked(cli, workspace, retry_timeout=0)).outcome
    assert failure.kind == "transient", failure


async def test_a_server_that_never_answers_is_silence(cli, model, workspace):
    model.script({"steps": [{"hang": True}]})
    assert (await asked(cli, workspace, idle_timeout=3)).outcome.kind == "silent"


@with_clis("claude", "copilot", "opencode", "aider", "acp:copilot")
async def test_one_server_error_is_survived_and_prose_is_no_limit(cli, model, workspace):
    prose = "You've hit your usage limit." + "\nlitellm.RateLimitError: 429\nRetrying in 60 seconds..." * (
        cli.name == "aider"
    )
    model.script({"times": 1, "steps": [{"status": 500}]}, {"steps": [{"say": prose}]})
    result = await asked(cli, workspace)
    assert result.outcome == Reply(prose)
    assert sum(notice.text.startswith("Retrying:") for notice in result.of(Notice)) == 1


@with_clis("opencode")
async def test_a_tool_is_seen_while_it_runs(cli, model, workspace):
    model.script({"steps": [{"run": "until test -e seen; do sleep 0.05; done"}]})

    async def watch(event):
        if isinstance(event, ToolCall):
            (workspace / "seen").touch()

    assert await ask(cli, request_in(workspace, unrestricted=True), watch) == Reply("Done.")


@with_clis(*CLIS, *ACP)
async def test_health_needs_no_model(cli, model):
    health = await examine(cli, dict(os.environ))
    unknown = cli.backend in ("codex", "aider", "acp")  # here Codex has a provider of its own
    assert health == Health(CLIS[cli.name].tested_version, None if unknown else True)
    assert model.requests() == []


@with_clis("claude", "codex")
async def test_health_knows_a_missing_login(cli, model, home):
    (home / ".codex/config.toml").write_text("")
    health = await examine(cli, {name: value for name, value in os.environ.items() if "API_KEY" not in name})
    assert health.logged_in is False and CLIS[cli.name].login in health.fix


@with_clis(*CLIS, *ACP)
async def test_a_cancel_leaves_no_command_running(cli, model, workspace):
    (workspace / "stubborn.sh").write_text("trap '' TERM HUP INT; echo $$ > pid; exec sleep 300\n")
    model.script({"steps": [{"run": "sh stubborn.sh"}]})
    step = asyncio.create_task(asked(cli, workspace, unrestricted=True))
    pid = await pid_in(workspace / "pid")

    step.cancel()

    with pytest.raises(asyncio.CancelledError):
        await step
    assert not is_alive(pid)
