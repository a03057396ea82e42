import asyncio
import time

import pytest

from aicode.engines.agents.interface import Notice, Reply, Usage
from aicode.engines.runs.agents import REVIEW_SCHEMA
from tests.http.models import FIX, KEY, VERDICT, say, use
from tests.rig.plain_server import PlainServer, schema_of, serving
from tests.support.isolation import NOWHERE
from tests.support.project import BUGGY


@pytest.mark.parametrize(
    ("step", "kind", "words"),
    [
        ({"status": 401, "message": f"Incorrect API key provided: {KEY}"}, "no_login", "Check the key in HANDSHAKE"),
        ({"status": 400, "body": [{"error": {"message": "API key not valid."}}]}, "no_login", "not valid. Check"),
        ({"status": 429, "body": {"error": {"code": "insufficient_quota", "message": "No"}}}, "limit", "Add credit"),
        ({"status": 402, "message": "Insufficient Balance"}, "limit", "Add credit"),
        ({"status": 400, "message": "prompt is too long: 9 tokens"}, "crashed", "`context_size`"),
        ({"status": 400, "message": "This model does not support tools"}, "crashed", "`tools: false`"),
        ({"status": 404, "body": {"message": "No such\x1b[2J model"}}, "crashed", "No such model. Check"),
    ],
)
async def test_a_lasting_error_ends_the_step_at_once_with_its_fix(step, kind, words, model, server):
    server.script(step)
    failure = (await model("openai", api_key_env="HANDSHAKE").ask(retry_timeout=60)).outcome
    assert (failure.kind, len(server.chats)) == (kind, 1)
    assert words in failure.message
    assert KEY not in failure.message


@pytest.mark.parametrize("sign", [{"headers": {"Retry-After": 45}}, {"message": "Please try again in 45.2s."}])
async def test_a_limit_carries_its_reset_time(sign, model, server):
    server.script({"status": 429} | sign)
    failure = (await model("anthropic").ask(retry_timeout=60)).outcome
    assert (failure.kind, len(server.chats)) == ("limit", 1)
    assert failure.resets_at == pytest.approx(time.time() + 45, abs=10)


async def test_a_passing_error_is_tried_again_until_the_time_is_up(model, server):
    server.script({"status": 503}, say(), {"status": 500})
    done = await model().ask(retry_timeout=1)
    assert (done.outcome, done.of(Notice)[0].text[:18]) == (Reply("Done."), "Retrying: HTTP 503")
    assert (await model().ask(retry_timeout=1)).outcome.kind == "transient"
    assert len(server.chats) == 4


async def test_a_stream_that_just_stops_is_a_failure(any_model, server):
    server.script(say("All is well here") | {"cut": True})
    failure = (await any_model.ask()).outcome
    assert (failure.kind, "middle of a reply" in failure.message) == ("transient", True)


async def test_a_reply_cut_at_the_token_limit_is_paid_for_and_not_used(any_model, server):
    server.script(say("Half of it") | {"too_long": True})
    done = await any_model.ask()
    assert "`max_tokens`" in done.outcome.message
    assert done.of(Usage)[0].output_tokens == 20


async def test_a_call_from_a_broken_stream_is_not_carried_out(model, server, root):
    call = {"message": {"tool_calls": [{"function": {"name": "edit", "arguments": FIX["args"]}}]}}
    server.script({"events": [call, {"error": "model runner has unexpectedly stopped"}]})
    failure = (await model().ask()).outcome
    assert (failure.kind, failure.message) == ("transient", "model runner has unexpectedly stopped.")
    assert (root / "calc.py").read_text() == BUGGY


async def test_silence_and_endless_work_are_ended_but_slow_checks_are_not(model, server):
    server.script({"hang": True})
    assert (await model().ask(idle_timeout=0.5)).outcome.kind == "silent"
    assert await asyncio.to_thread(server.hung_up.wait, 30)
    server.script(say("word " * 10_000) | {"delay": 0.02})
    assert (await model(timeout=0.4).ask()).outcome.kind == "timeout"
    server.script(use("check"), say())
    assert (await model().ask(idle_timeout=2, run_checks=lambda: asyncio.sleep(2.2, "ok"))).outcome == Reply("Done.")


@pytest.mark.parametrize(
    ("keys", "kind", "words"),
    [
        ({"endpoint": NOWHERE}, "transient", "is not running. Start it with `ollama serve`."),
        ({"model": "absent:1b"}, "crashed", "`aicode models pull absent:1b --endpoint http://127.0.0.1:"),
        ({"type": "groq"}, "no_login", "GROQ_API_KEY is not set"),
        ({"api_key_env": "PASTED"}, "no_login", "PASTED does not hold a key"),
    ],
)
async def test_what_is_missing_is_named(keys, kind, words, model, server, monkeypatch):
    monkeypatch.setenv("PASTED", "two\nlines")
    failure = (await model(**keys).ask()).outcome
    assert (failure.kind, words in failure.message, server.chats) == (kind, True, []), failure


async def test_neither_a_redirect_nor_a_proxy_gets_the_key(model, server, monkeypatch):
    with serving(PlainServer()) as other:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        server.script({"status": 307, "headers": {"Location": f"{other.url}/v1/messages"}})
        assert "redirect" in (await model("anthropic").ask()).outcome.message
    assert (len(server.chats), other.requests) == (1, [])


async def test_a_local_agent_sends_nothing_to_a_model_that_ollama_passes_on(model, server):
    server.models["coder:latest"]["remote_host"] = "https://ollama.example:443"
    assert "not a local model" in (await model().ask()).outcome.message
    assert [request["path"] for request in server.requests] == ["/api/tags"]
    assert (await model(offline=False).ask()).of(Usage) == [Usage(100, 20, None)]


async def test_a_server_that_refuses_schemas_is_asked_without(model, server):
    server.script(say("Fine."), {"status": 400, "message": "This response_format type is unavailable"}, say(VERDICT))
    done = await model("compatible").ask(edits=False, schema=REVIEW_SCHEMA)
    assert "NIT" in done.outcome.text
    assert [bool(schema_of(chat)) for chat in server.chats] == [False, True, False]
    assert "only asked for" in done.of(Notice)[0].text
