"""The loop for every model behind an HTTP API: ask, carry out its calls, and ask again until it has finished."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from aicode.engines.agents.http.api import Abilities, Call, Message
from aicode.engines.agents.http.history import BYTES_PER_TOKEN, History, tokens
from aicode.engines.agents.http.model import Model, Tell
from aicode.engines.agents.http.styles import Answering, Calling, object_of
from aicode.engines.agents.http.tools import Toolbox
from aicode.engines.agents.http.trouble import TooLarge, Trouble
from aicode.engines.agents.interface import Notice, Request, Text
from aicode.engines.agents.replies import last_fit
from aicode.text import counted

MOST_ROUNDS = 60
_MOST_REPEATS = 3
_LEAST_OUTPUT, _MOST_OUTPUT = 400, 40_000
_MOST_FILES_GIVEN = 3
_MOST_REPLY_TOKENS = 16_384
_TEXT = object_of(answer={"type": "string"})


class Loop:
    def __init__(self, model: Model, abilities: Abilities, history: History, request: Request, tell: Tell) -> None:
        self._model, self._history, self._request, self._tell = model, history, request, tell
        self._toolbox, self._context_size = Toolbox(request, tell), abilities.context_size
        self._room = self._context_size - min(self._context_size // 4, _MOST_REPLY_TOKENS)
        self._calls_tools = abilities.tools or not self._toolbox.tools
        self._style = (Calling if self._calls_tools else Answering)(request, self._toolbox)

    async def run(self) -> str:
        prompt = Message("user", self._request.prompt)
        self._history.messages.append(prompt)
        if not self._calls_tools:
            await self._give_files(prompt)
        rounds: list[object] = []
        for _ in range(MOST_ROUNDS):
            message = await self._ask()
            reply = self._style.understand(message)
            worked = [await self._toolbox.carry_out(call, self._output_limit()) for call in message.calls]
            # A reply that came with calls stands only if there is nothing in their results to see.
            if reply is not None and all(worked) and all(self._toolbox.tools[c.name].writes for c in message.calls):
                return await self._finish(reply)
            rounds.append([(call.name, call.values, call.output) for call in message.calls])
            if rounds[-_MOST_REPEATS:] == rounds[-1:] * _MOST_REPEATS:
                return await self._stop("The model keeps repeating itself")
        return await self._stop(f"The model has not finished after {MOST_ROUNDS} rounds")

    async def _stop(self, problem: str) -> str:
        if self._request.edits:
            raise Trouble("crashed", problem, "Split the task, or use a stronger model.")
        await self._tell(Notice(f"{problem}, so it is asked for its answer now."))
        if self._request.schema:
            return await self._answer_as(self._request.schema)
        answer = await self._answer_as(_TEXT)
        return str((last_fit(answer, dict) or {}).get("answer", answer))

    async def _finish(self, reply: str) -> str:
        if not self._calls_tools:
            await self._tell(Text(reply))
        schema = self._request.schema
        return await self._answer_as(schema) if schema and not _fits(reply, schema) else reply

    async def _answer_as(self, schema: Mapping[str, Any]) -> str:
        words = f"Use no more tools. Give your final answer alone, as JSON of this schema: {json.dumps(schema)}"
        self._history.messages.append(Message("user", words))
        message = await self._ask(schema)
        message.calls.clear()
        return message.text

    async def _ask(self, schema: Mapping[str, Any] | None = None) -> Message:
        history, refusal = self._history, None
        while True:
            if self._size(history.messages) > self._room:
                # With some to spare, so that the server's cache of the rest lasts for a few rounds.
                if dropped := history.shrink(lambda messages: self._size(messages) <= self._room * 0.8):
                    await self._tell(Notice(f"To fit the context, dropped {counted(dropped, 'old result')}."))
                elif refusal:
                    raise refusal
            if (size := self._size(history.messages)) > self._context_size * 0.95:
                raise TooLarge(f"about {size:,} tokens, for a context of {self._context_size:,}")
            history.save()
            query = self._style.query(history.messages)
            try:
                query = replace(query, schema=schema or query.schema)
                message = await self._model.reply(query, shown=self._calls_tools or bool(schema))
            except TooLarge as error:  # the estimate was too low
                self._room, refusal = size * 2 // 3, error
                continue
            history.messages.append(message)
            return message

    async def _give_files(self, prompt: Message) -> None:
        """A model with no tools of its own does better when it need not ask for the obvious."""
        limit = self._output_limit() // 2
        listing = Call("list", "{}")
        if not await self._toolbox.carry_out(listing, limit):
            return
        prompt.calls.append(listing)
        words = {word.rstrip(".") for word in re.findall(r"[\w./-]+", prompt.text)}
        named = [path for path in listing.output.splitlines() if {path, path.rpartition("/")[2]} & words]
        for path in named[:_MOST_FILES_GIVEN]:
            prompt.calls.append(Call("read", json.dumps({"path": path})))
            await self._toolbox.carry_out(prompt.calls[-1], limit)

    def _output_limit(self) -> int:
        """Half of the room that the prompts leave."""
        prompts = [Message("user", message.text) for message in self._history.messages if message.role == "user"]
        return min(max((self._room - self._size(prompts)) * BYTES_PER_TOKEN // 2, _LEAST_OUTPUT), _MOST_OUTPUT)

    def _size(self, messages: Sequence[Message]) -> int:
        return tokens(self._style.query(messages))


def _fits(reply: str, schema: Mapping[str, Any]) -> bool:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(dict(schema)).is_valid(last_fit(reply, dict))
