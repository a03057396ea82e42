"""What goes over the wire, and the quirks that each service documents."""

import json

import pytest

from aicode.engines.agents.http.services import SERVICES
from aicode.engines.agents.interface import Reply, ToolResult, Usage
from tests.http.models import KEY, agent_of, say, use

HOSTED = [name for name, service in SERVICES.items() if service.key_variable]


def chunk(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


@pytest.mark.parametrize(
    ("keys", "shown", "context"),
    [({}, {}, 16_384), ({}, {"parameters": "num_ctx      9000"}, 9000), ({"context_size": 10**6}, {}, 32_768)],
)
async def test_ollama_is_told_not_to_cut(keys, shown, context, model, server):
    server.models["coder:latest"] |= shown
    await model(max_tokens=99, temperature=0, keep_alive="-1", **keys).ask()
    [chat] = server.chats
    assert (chat["truncate"], chat["shift"], chat["keep_alive"]) == (False, False, -1)
    assert chat["options"] == {"num_ctx": context, "num_predict": 99, "temperature": 0}


@pytest.mark.parametrize(
    ("given", "path"), [("", "/v1"), ("/", "/v1"), ("/v1/", "/v1"), ("/llm", "/llm/v1"), ("/v1beta/x", "/v1beta/x")]
)
async def test_an_endpoint_may_leave_out_its_version(given, path, model, server):
    await model("localai", endpoint=server.url + given).ask()
    assert server.requests[-1]["path"] == f"{path}/chat/completions"
    assert "authorization" not in server.requests[-1]["headers"]


@pytest.mark.parametrize("kind", HOSTED)
async def test_each_hosted_service_gets_its_own_key_and_one_request(kind, model, server, monkeypatch, tmp_path):
    for name in HOSTED:
        monkeypatch.setenv(SERVICES[name].key_variable, f"{KEY}-{name}\n")
    done = await model(kind, max_tokens=77, api_key_env=None).ask()
    assert (done.outcome, done.of(Usage)) == (Reply("Done."), [Usage(100, 20, None)])
    [request] = server.requests
    header, prefix = ("x-api-key", "") if kind == "anthropic" else ("authorization", "Bearer ")
    assert request["headers"][header] == f"{prefix}{KEY}-{kind}"
    assert request["body"]["max_completion_tokens" if kind in ("openai", "groq") else "max_tokens"] == 77
    assert "temperature" not in request["body"]
    assert ("context-compression" in json.dumps(request["body"])) == (kind == "openrouter")
    assert agent_of(tmp_path, {"type": kind, "model": "m"}).server.endpoint.startswith("https://")


async def test_calls_are_put_together_and_reasoning_goes_back(model, server):
    def part(arguments, index=None, **more):
        function = {"arguments": arguments} | ({"name": "read"} if "id" in more else {})
        return chunk(tool_calls=[{"function": function, **more} | ({} if index is None else {"index": index})])

    signature, thought = {"google": {"thought_signature": "c2ln"}}, {"type": "reasoning.text", "index": 0}
    events = [
        chunk(content=None, reasoning_content="Let me ", reasoning="No", reasoning_details=[thought | {"text": "a"}]),
        chunk(reasoning_content="look.", reasoning_details=[thought | {"text": "b", "signature": "s"}]),
        *(part('{"path"', 0, id="a"), part('{"path"', 1, id="b"), part(': "calc.py"}', 0), part(": broken", 1)),
        part('{"path": "calc.py"}', id="c", extra_content=signature),
        chunk("stop"),
    ]
    server.script({"events": events}, say())
    done = await model("compatible").ask()
    assert [(result.id, result.ok) for result in done.of(ToolResult)] == [("a", True), ("b", False), ("c", True)]
    _, _, said, *results = server.chats[1]["messages"]
    assert (said["reasoning_content"], "reasoning" in said) == ("Let me look.", False)
    assert said["reasoning_details"] == [thought | {"text": "ab", "signature": "s"}]
    assert [call.get("extra_content") for call in said["tool_calls"]] == [None, None, signature]
    assert [result["tool_call_id"] for result in results] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("extra", "price", "cost"),
    [({}, {}, 0.003), ({}, {"cached": 1}, 0.0026), ({"cost": 0.5}, {}, 0.5), ({"cost": 0}, {}, 0)],
)
async def test_cost_comes_from_the_service_or_from_prices(extra, price, cost, model, server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 400}}
    server.script({"events": [chunk("stop", content="Hi"), {"choices": [], "usage": usage | extra}]})
    done = await model("openai", api_key_env="HANDSHAKE", price={"input": 2, "output": 10} | price).ask()
    assert done.of(Usage) == [Usage(1000, 100, pytest.approx(cost))]


async def test_anthropic_caches_the_prompt_and_gets_its_thinking_back(model, server):
    usage = {"input_tokens": 100, "cache_creation_input_tokens": 400, "cache_read_input_tokens": 1000}
    events = [
        {"type": "message_start", "message": {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"thinking": "Hm."}},
        {"type": "content_block_delta", "index": 0, "delta": {"signature": "c2ln"}},
        {"type": "content_block_start", "index": 1, "content_block": {"type": "tool_use", "id": "t", "name": "list"}},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 30}},
    ]
    server.script({"events": events}, use("read", path="calc.py"), say())
    done = await model("anthropic", price={"input": 1, "output": 10}).ask()
    assert done.of(Usage)[0] == Usage(1500, 30, pytest.approx((100 + 400 * 1.25 + 1000 * 0.1 + 300) / 1e6))
    last = server.chats[-1]
    assert last["messages"][1]["content"][0] == {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
    marks = ["cache_control" in message["content"][-1] for message in last["messages"]]
    assert (marks, "cache_control" in last["system"][0]) == ([False, False, True, False, True], True)
    assert server.requests[-1]["headers"]["anthropic-version"] == "2023-06-01"
