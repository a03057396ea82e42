"""OpenAI's Chat Completions, as llama.cpp and most hosted services speak it too."""

import json
import re
from collections.abc import Iterator
from urllib.parse import urlencode, urlsplit

from aicode.engines.agents.fields import Fields
from aicode.engines.agents.http.api import Abilities, Api, Call, Json, Message, Query, Turn, given
from aicode.engines.agents.http.trouble import Trouble


def versioned(endpoint: str) -> str:
    return endpoint if re.search(r"/v\d", urlsplit(endpoint).path) else f"{endpoint}/v1"


class OpenAi(Api):
    @property
    def chat_url(self) -> str:
        return f"{versioned(self.server.endpoint)}/chat/completions"

    async def properties(self) -> Fields:
        """What llama.cpp says of itself. Empty for any other server."""
        query = urlencode(given(model=self.agent.model))
        try:
            return await self.connection.fetch(f"{self.server.endpoint.removesuffix('/v1')}/props?{query}")
        except Trouble as trouble:
            if trouble.status in (0, 503):  # it is down, or still loading
                raise
            return Fields(None)

    async def abilities(self) -> Abilities:
        # llama.cpp ignores tools that the model's template has no place for, so it must be asked.
        properties = Fields(None) if self.service.key_variable else await self.properties()
        most = properties["default_generation_settings"]["n_ctx"].integer
        wanted = self.server.context_size or most or self.service.context_size
        tools = properties["chat_template_caps"]["supports_tools"].value is not False
        return Abilities(tools, min(wanted, most or wanted))

    def body(self, query: Query) -> Json:
        tools = [{"type": "function", "function": tool} for tool in query.tools if not query.schema]
        schema = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": query.schema}}
        return given(
            model=self.agent.model,
            messages=[
                {"role": "system", "content": query.system},
                *(m for each in query.messages for m in _wire(each)),
            ],
            tools=tools or None,
            response_format=schema if query.schema else None,
            temperature=self.server.temperature,
            stream=True,
            stream_options={"include_usage": True},
            **{self.service.limit_field: self.server.max_tokens},
            **self.service.fields,
        )

    def read(self, event: Fields, turn: Turn) -> str:
        if event["system_fingerprint"].text == "fp_ollama":
            raise Trouble("crashed", "This is Ollama, whose /v1 cuts long prompts silently", "Set `type: ollama`.")
        if usage := event["usage"] or event["x_groq"]["usage"]:
            turn.input_tokens = usage["prompt_tokens"].integer
            # Gemini counts its thinking only in the total.
            turn.output_tokens = max(
                usage["completion_tokens"].integer, usage["total_tokens"].integer - turn.input_tokens
            )
            turn.cache_reads = usage["prompt_tokens_details"]["cached_tokens"].integer
            turn.cost_usd = usage["cost"].number if isinstance(usage["cost"].value, int | float) else None
        choice = next(iter(event["choices"]), Fields(None))
        turn.stop = choice["finish_reason"].text or turn.stop
        for fragment in choice["delta"]["tool_calls"]:
            _add_to_call(fragment, turn)
        _keep_reasoning(choice["delta"], turn.message.echo)
        return choice["delta"]["content"].text


def _add_to_call(fragment: Fields, turn: Turn) -> None:
    """Gemini gives no index, so a new id begins a call too."""
    index, call_id = fragment["index"].integer, fragment["id"].text
    call: Call | None = turn.parts.get(index)
    if not call or call_id not in ("", call.id):
        call = turn.parts[index] = Call("", **given(id=call_id or None))
        turn.message.calls.append(call)
    call.name = fragment["function"]["name"].text or call.name
    call.arguments += fragment["function"]["arguments"].text
    call.echo |= given(extra_content=fragment["extra_content"].value)  # Gemini's signature


def _keep_reasoning(delta: Fields, echo: Json) -> None:
    """DeepSeek and OpenRouter refuse a tool's result without it. Groq's `reasoning` must not go back."""
    if text := delta["reasoning_content"].text:
        echo["reasoning_content"] = echo.get("reasoning_content", "") + text
    for detail in (each.value for each in delta["reasoning_details"] if isinstance(each.value, dict)):
        details = echo.setdefault("reasoning_details", [])
        last = details[-1] if details else {}
        if last.get("type") == detail.get("type") == "reasoning.text" and last.get("index") == detail.get("index"):
            last |= given(**detail) | {"text": Fields(last)["text"].text + Fields(detail)["text"].text}
        else:
            details.append(detail)


def _wire(message: Message) -> Iterator[Json]:
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": json.dumps(call.values)}}
        | call.echo
        for call in message.calls
    ]
    yield given(role=message.role, content=message.text, tool_calls=calls or None) | message.echo
    for call in message.calls:
        yield {"role": "tool", "tool_call_id": call.id, "content": call.output}
