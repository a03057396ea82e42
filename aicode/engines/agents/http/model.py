"""One reply from a model: streamed, counted, and tried again while that may help."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import TypeVar

from msgspec.structs import replace

from aicode.engines.agents.backend import Progress
from aicode.engines.agents.http.anthropic import Anthropic
from aicode.engines.agents.http.api import Abilities, Api, Message, Query, Turn
from aicode.engines.agents.http.connection import Connection
from aicode.engines.agents.http.ollama import Ollama
from aicode.engines.agents.http.openai import OpenAi
from aicode.engines.agents.http.trouble import SchemaRefused, Trouble
from aicode.engines.agents.interface import AgentEvent, Notice, Text, Usage

T = TypeVar("T")
Tell = Callable[[AgentEvent | Progress], Awaitable[None]]

APIS: dict[str, type[Api]] = {"ollama": Ollama, "openai": OpenAi, "anthropic": Anthropic}
_FINISHED = ("stop", "tool_calls", "end_turn", "tool_use", "stop_sequence", "eos")
_CUT_SHORT = ("length", "max_tokens", "model_context_window_exceeded")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 8.0
_CACHE_WRITE_PRICE = 1.25


class Model:
    def __init__(self, connection: Connection, tell: Tell, retry_timeout: float) -> None:
        self._api = APIS[connection.service.protocol](connection)
        self._tell, self._retry_timeout = tell, retry_timeout
        self._takes_schemas = True

    async def abilities(self) -> Abilities:
        found, tools = await self._patiently(self._api.abilities), self._api.server.tools
        return found if tools is None else replace(found, tools=tools)

    async def reply(self, query: Query, *, shown: bool) -> Message:
        if query.schema and self._takes_schemas:
            try:
                return await self._patiently(lambda: self._stream(query, shown))
            except SchemaRefused as refusal:
                self._takes_schemas = False
                await self._tell(Notice(f"The reply's schema is only asked for, since it was refused: {refusal}"))
        return await self._patiently(lambda: self._stream(replace(query, schema=None), shown))

    async def _patiently(self, attempt: Callable[[], Awaitable[T]]) -> T:
        pause, deadline = _FIRST_PAUSE, None
        while True:
            try:
                return await attempt()
            except Trouble as trouble:
                deadline = deadline or time.monotonic() + self._retry_timeout
                wait = max(pause, (trouble.failure.resets_at or 0) - time.time())
                # A later reset is for the run to deal with: another agent may be free.
                if not trouble.may_pass or wait > _LONGEST_PAUSE or time.monotonic() + wait > deadline:
                    raise
                await self._tell(Notice(f"Retrying: {trouble}"))
            await asyncio.sleep(wait)
            pause = min(pause * 2, _LONGEST_PAUSE)

    async def _stream(self, query: Query, shown: bool) -> Message:
        api, turn, words = self._api, Turn(), list[str]()
        try:
            async with aclosing(api.connection.events(api.chat_url, api.body(query))) as events:
                async for event in events:
                    words.append(api.read(event, turn))
                    if event["type"].text != "ping":
                        await self._tell(Text(words[-1]) if shown and words[-1] else Progress())
        except Trouble:
            if turn.input_tokens:
                await self._tell(self._usage(turn))
            raise
        if turn.stop or turn.input_tokens:
            await self._tell(self._usage(turn))
        if not turn.stop:
            raise Trouble("transient", f"{api.service.title} stopped in the middle of a reply")
        if turn.stop in _CUT_SHORT:
            fix = "Raise the agent's `max_tokens` or `context_size`."
            raise Trouble("crashed", f"The reply was cut off at the token limit, after {turn.output_tokens:,}", fix)
        if turn.stop not in _FINISHED:
            raise Trouble("crashed", f"The model stopped before it had finished: {turn.stop}")
        turn.message.text = "".join(words)
        return turn.message

    def _usage(self, turn: Turn) -> Usage:
        cost, price = turn.cost_usd, self._api.server.price
        if cost is None and price and turn.input_tokens:
            cached = price.input * self._api.cache_read_price if price.cached is None else price.cached
            fresh = turn.input_tokens - turn.cache_reads + turn.cache_writes * (_CACHE_WRITE_PRICE - 1)
            cost = (fresh * price.input + turn.cache_reads * cached + turn.output_tokens * price.output) / 1e6
        return Usage(turn.input_tokens, turn.output_tokens, 0.0 if cost is None and self._api.agent.local else cost)
