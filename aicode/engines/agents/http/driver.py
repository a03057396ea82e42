"""Puts a request to a model, and passes on what it does."""

import asyncio

from aicode.engines.agents.backend import Progress
from aicode.engines.agents.driver import pass_on
from aicode.engines.agents.http.connection import Connection
from aicode.engines.agents.http.history import History
from aicode.engines.agents.http.loop import Loop
from aicode.engines.agents.http.model import Model, Tell
from aicode.engines.agents.http.trouble import TooLarge, Trouble
from aicode.engines.agents.interface import (
    Agent,
    AgentEvent,
    Conversation,
    Emit,
    Failure,
    Reply,
    Request,
    ToolResult,
)
from aicode.engines.agents.watchdog import Watchdog


async def drive(agent: Agent, request: Request, emit: Emit) -> Reply | Failure:
    watchdog = Watchdog(agent, request)

    async def tell(signal: AgentEvent | Progress) -> None:
        deadline.reschedule(None)  # a slow listener is not a silent model
        if isinstance(signal, ToolResult):
            signal = ToolResult(
                signal.id, signal.ok, connection.secrets.hide(signal.output)
            )  # clipping could halve a key
        await pass_on([signal], watchdog, emit)
        watchdog.heard()
        if watchdog.seconds_left() <= 0:
            raise TimeoutError
        deadline.reschedule(asyncio.get_running_loop().time() + watchdog.seconds_left())

    try:
        async with Connection(agent, request.env) as connection, asyncio.timeout(watchdog.seconds_left()) as deadline:
            return Reply(await _converse(connection, request, tell))
    except TimeoutError:
        return watchdog.expired()
    except Trouble as trouble:
        if isinstance(trouble, TooLarge) and request.conversation:
            return Failure("lost_conversation", "The conversation no longer fits the model's context.")
        return trouble.failure


async def _converse(connection: Connection, request: Request, tell: Tell) -> str:
    history = History(request.memory, request.conversation, connection.secrets)
    model = Model(connection, tell, request.retry_timeout)
    loop = Loop(model, await model.abilities(), history, request, tell)
    try:
        if history.file:
            await tell(Conversation(history.id))
        return await loop.run()
    finally:
        history.save()
