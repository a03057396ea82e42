"""Ollama's own API. Its OpenAI-compatible one cuts a long prompt without saying so."""

import json
import re
import shlex
from collections.abc import Iterator

from aicode.engines.agents.fields import Fields
from aicode.engines.agents.http.addresses import is_cloud_model, short_name
from aicode.engines.agents.http.api import Abilities, Api, Call, Json, Message, Query, Turn, given
from aicode.engines.agents.http.trouble import Trouble


class Ollama(Api):
    _context_size: int | None = None

    def url(self, name: str) -> str:
        return f"{re.sub('/(v1|api)$', '', self.server.endpoint)}/api/{name}"

    @property
    def chat_url(self) -> str:
        return self.url("chat")

    async def installed(self) -> list[Fields]:
        return list((await self.connection.fetch(self.url("tags")))["models"])

    async def is_remote(self) -> bool:
        """Raises unless the model is there and may be used. Ollama answers this without calling its cloud."""
        name = self.agent.model or ""
        listed = [each for each in await self.installed() if short_name(each["name"].text) == short_name(name)]
        if not listed and not is_cloud_model(name):
            elsewhere = [] if self.server.endpoint == self.service.endpoint else ["--endpoint", self.server.endpoint]
            pull = shlex.join(["aicode", "models", "pull", name, *elsewhere])
            raise Trouble("crashed", f"The model {name} is not pulled", f"Run `{pull}`.")
        host = listed[0]["remote_host"].text if listed else "its cloud"
        if host and self.agent.local and not self.server.offline:
            problem = f"Ollama would pass {name} on to {host}, so it is not a local model"
            raise Trouble("crashed", problem, "To use it all the same, set `offline: false` for this agent.")
        return bool(host)

    async def abilities(self) -> Abilities:
        remote = await self.is_remote()
        shown = await self.connection.fetch(self.url("show"), {"model": self.agent.model})
        facts = shown["model_info"]
        most = facts[f"{facts['general.architecture'].text}.context_length"].integer
        own = re.search(r"^num_ctx +([0-9]+)", shown["parameters"].text, re.M)
        wanted = self.server.context_size or (int(own[1]) if own else most * remote) or self.service.context_size
        self._context_size = min(wanted, most or wanted)  # Ollama would lower it silently
        return Abilities("tools" in [each.text for each in shown["capabilities"]], self._context_size)

    def body(self, query: Query) -> Json:
        server = self.server
        tools = [{"type": "function", "function": tool} for tool in query.tools if not query.schema]
        return given(
            model=self.agent.model,
            messages=[
                {"role": "system", "content": query.system},
                *(m for each in query.messages for m in _wire(each)),
            ],
            tools=tools or None,
            format=query.schema,
            options=given(num_ctx=self._context_size, num_predict=server.max_tokens, temperature=server.temperature),
            keep_alive=server.keep_alive,
            # Otherwise, to make room, it drops whole messages before it starts and early tokens as it goes.
            truncate=False,
            shift=False,
        )

    def read(self, event: Fields, turn: Turn) -> str:
        message = event["message"]
        for function in (call["function"] for call in message["tool_calls"]):
            turn.message.calls.append(Call(function["name"].text, json.dumps(function["arguments"].value)))
        if thinking := message["thinking"].text:
            turn.message.echo["thinking"] = turn.message.echo.get("thinking", "") + thinking
        if event["done"]:
            turn.stop = event["done_reason"].text or "stop"
            turn.input_tokens, turn.output_tokens = event["prompt_eval_count"].integer, event["eval_count"].integer
        return message["content"].text


def _wire(message: Message) -> Iterator[Json]:
    calls = [{"function": {"name": call.name, "arguments": call.values}} for call in message.calls]
    yield given(role=message.role, content=message.text, tool_calls=calls or None) | message.echo
    for call in message.calls:
        yield {"role": "tool", "tool_name": call.name, "content": call.output}
