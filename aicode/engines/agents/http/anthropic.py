"""Anthropic's Messages API, with prompt caching."""

from collections.abc import Iterator

from aicode.engines.agents.fields import Fields
from aicode.engines.agents.http.api import Api, Call, Json, Message, Query, Turn, given
from aicode.engines.agents.http.openai import versioned

_MAX_TOKENS = 16_384
_CACHED = {"cache_control": {"type": "ephemeral"}}


class Anthropic(Api):
    cache_read_price = 0.1

    @property
    def chat_url(self) -> str:
        return f"{versioned(self.server.endpoint)}/messages"

    def body(self, query: Query) -> Json:
        messages = [wire for message in query.messages for wire in _wire(message)]
        # A mark caches all before it. The last is for the next round; the one before finds the previous round's.
        for message in [message for message in messages if message["role"] == "user"][-2:]:
            message["content"][-1] |= _CACHED
        tools = [
            {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
            for tool in query.tools
        ]
        return given(
            model=self.agent.model,
            system=[{"type": "text", "text": query.system} | _CACHED],
            messages=messages,
            tools=tools or None,
            tool_choice={"type": "none"} if tools and query.schema else None,
            output_config={"format": {"type": "json_schema", "schema": query.schema}} if query.schema else None,
            max_tokens=self.server.max_tokens or _MAX_TOKENS,
            temperature=self.server.temperature,
            stream=True,
        )

    def read(self, event: Fields, turn: Turn) -> str:
        index, block, delta = event["index"].integer, event["content_block"], event["delta"]
        _count(event["message"]["usage"] or event["usage"], turn)
        turn.stop = delta["stop_reason"].text or turn.stop
        match block["type"].text, turn.parts.get(index):
            case "tool_use", _:
                turn.parts[index] = Call(block["name"].text, id=block["id"].text)
                turn.message.calls.append(turn.parts[index])
            case "thinking" | "redacted_thinking", _:
                turn.parts[index] = block.value
                turn.message.echo.setdefault("thinking", []).append(block.value)
            case _, Call() as call:
                call.arguments += delta["partial_json"].text
            case _, {"type": "thinking"} as thought:
                for name in ("thinking", "signature"):
                    turn.parts[index][name] = Fields(thought)[name].text + delta[name].text
        return delta["text"].text


def _count(usage: Fields, turn: Turn) -> None:
    """The counts are running totals, and a later event may leave some out."""
    uncached = usage["input_tokens"].integer or turn.input_tokens - turn.cache_reads - turn.cache_writes
    turn.cache_reads = usage["cache_read_input_tokens"].integer or turn.cache_reads
    turn.cache_writes = usage["cache_creation_input_tokens"].integer or turn.cache_writes
    turn.input_tokens = uncached + turn.cache_reads + turn.cache_writes
    turn.output_tokens = usage["output_tokens"].integer or turn.output_tokens


def _wire(message: Message) -> Iterator[Json]:
    text = [{"type": "text", "text": message.text}] if message.text.strip() else []
    calls = [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.values} for call in message.calls]
    if text or calls:  # it refuses an empty message
        yield {"role": message.role, "content": [*message.echo.get("thinking", []), *text, *calls]}
    if calls:
        results = [{"type": "tool_result", "tool_use_id": call.id, "content": call.output} for call in message.calls]
        yield {"role": "user", "content": results}
