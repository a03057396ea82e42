"""How each real CLI fails, and that it leaves nothing behind."""

import asyncio
import time

import pytest

from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.interface import Notice, Reply
from tests.agents.asking import asked, is_alive, pid_in


async def test_no_login(cli, model, workspace, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.delenv(name)
    failure = (await asked(cli, workspace)).outcome
    assert failure.kind == "no_login", failure
    assert CLIS[cli.backend].login in failure.message


async def test_a_401_is_not_retried_for_long(cli, model, workspace):
    model.script({"steps": [{"status": 401}]})
    failure = (await asked(cli, workspace)).outcome
    assert failure.kind == "no_login", failure
    assert len(model.requests()) <= 4


async def test_a_usage_limit(cli, model, workspace, monkeypatch):
    reset = int(time.time()) + 3 * 3600
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token")
    headers = {"status": "rejected", "reset": reset, "representative-claim": "five_hour"}
    quota = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDay"}]}
    refusal = {
        "claude": {"headers": {f"anthropic-ratelimit-unified-{name}": value for name, value in headers.items()}},
        "codex": {"body": {"error": {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": reset}}},
        "gemini": {"body": {"error": {"code": 429, "message": "Quota exceeded", "details": [quota]}}},
    }[cli.backend]
    model.script({"steps": [{"status": 429, **refusal}]})

    failure = (await asked(cli, workspace)).outcome

    assert (failure.kind, failure.resets_at) == ("limit", reset if cli.backend == "claude" else None), failure
    assert len(model.requests()) == 1


async def test_a_failing_server_is_given_up_on(cli, model, workspace):
    model.script({"steps": [{"status": 500}]})
    failure = (await asked(cli, workspace, retry_timeout=0)).outcome
    assert failure.kind == "transient", failure
    assert len(model.requests()) < 10


async def test_a_server_that_never_answers_is_silence(cli, model, workspace):
    model.script({"steps": [{"hang": True}]})
    assert (await asked(cli, workspace, idle_timeout=3)).outcome.kind == "silent"


@pytest.mark.parametrize("cli", ["claude"], indirect=True)
async def test_one_server_error_is_survived(cli, model, workspace):
    model.script({"times": 1, "steps": [{"status": 500}]}, {"steps": [{"say": "You've hit your usage limit."}]})
    result = await asked(cli, workspace)
    assert result.outcome == Reply("You've hit your usage limit.")
    assert result.of(Notice) == [Notice("Retrying: API error 500 (server_error)")]


async def test_a_cancel_leaves_no_command_running(cli, model, workspace):
    (workspace / "stubborn.sh").write_text("trap '' TERM HUP INT; echo $$ > pid; exec sleep 300\n")
    model.script({"steps": [{"run": "sh stubborn.sh"}]})
    step = asyncio.create_task(asked(cli, workspace, unrestricted=True))
    pid = await pid_in(workspace / "pid")

    step.cancel()

    with pytest.raises(asyncio.CancelledError):
        await step
    assert not is_alive(pid)
