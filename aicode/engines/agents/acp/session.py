"""Runs an ACP agent's process for one request, and passes on what it does."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

import acp
from acp.client.connection import ClientSideConnection

from aicode.engines.agents import conversations, failures, retries
from aicode.engines.agents.acp import turn
from aicode.engines.agents.acp.client import Client
from aicode.engines.agents.acp.launch import known_cli, launch
from aicode.engines.agents.acp.updates import Updates
from aicode.engines.agents.acp.wire import Wire, wire
from aicode.engines.agents.backend import Signal
from aicode.engines.agents.driver import pass_on, started
from aicode.engines.agents.interface import Agent, AgentEvent, Emit, Failure, Reply, Request
from aicode.engines.agents.versions import SECONDS_TO_ANSWER
from aicode.engines.agents.watchdog import Watchdog
from aicode.engines.processes.child import Child
from aicode.engines.processes.waiting import to_the_end
from aicode.text import one_line

Talk = Callable[[ClientSideConnection, Wire, Updates], Awaitable[Reply | Failure]]


async def converse(agent: Agent, request: Request, emit: Emit) -> Reply | Failure:
    if conversations.began_elsewhere(request):
        return conversations.lost(request)
    return await _run(agent, request, emit, partial(turn.take_turn, agent, request, known_cli(agent)))


async def introduce(agent: Agent, env: Mapping[str, str]) -> str | Failure:
    """Its version, which may be empty, from the handshake alone."""

    async def greet(connection: ClientSideConnection, *_: object) -> Reply:
        about = (await turn.greet(connection, known_cli(agent))).agent_info
        return Reply(one_line(about.version) if about else "")

    async def drop(event: AgentEvent) -> None:
        pass

    with tempfile.TemporaryDirectory() as name:
        here = Path(name)
        request = Request(
            prompt="", root=here, cwd=here, env=env, scratch=here, edits=False, idle_timeout=SECONDS_TO_ANSWER
        )
        outcome = await _run(agent, request, drop, greet)
    return outcome.text if isinstance(outcome, Reply) else outcome


async def _run(agent: Agent, request: Request, emit: Emit, talk: Talk) -> Reply | Failure:
    if isinstance(start := launch(agent, request), Failure):
        return start
    cli, watchdog = known_cli(agent), Watchdog(agent, request)
    signals: asyncio.Queue[Signal | None] = asyncio.Queue()
    updates = Updates(signals.put_nowait, cli)
    async with wire() as line, started(start, request, line.stdin, emit) as process:
        if isinstance(process, Failure):
            return process
        client = cast(acp.Client, Client(request, updates))  # the SDK refuses the methods that it lacks
        connection = acp.connect_to_agent(client, line, observers=[lambda _: watchdog.heard()])
        listening = asyncio.create_task(line.listen(process, lambda aside: _overhear(aside, updates, cli)))
        talking = asyncio.create_task(_explained(talk(connection, line, updates), process, line, cli))
        talking.add_done_callback(lambda _: signals.put_nowait(None))
        try:
            while not watchdog.outcome and watchdog.seconds_left() > 0:
                with suppress(TimeoutError):
                    async with asyncio.timeout(watchdog.seconds_left()) as waiting:
                        signal = await signals.get()
                        waiting.reschedule(None)
                        await pass_on([talking.result() if signal is None else signal], watchdog, emit)
            if isinstance(watchdog.outcome, Reply):  # the end of its input tells it to save the session and exit
                await line.close()
                await asyncio.wait([listening], timeout=watchdog.seconds_left())
            return watchdog.outcome or watchdog.expired()
        finally:
            talking.cancel()
            listening.cancel()
            await to_the_end(asyncio.gather(connection.close(), talking, listening, return_exceptions=True))


def _overhear(line: str, updates: Updates, cli: str) -> None:
    if cli == "opencode" and (retry := retries.announced(cli, line)):
        updates.tell(retry)


async def _explained(talk: Awaitable[Reply | Failure], process: Child, line: Wire, cli: str) -> Reply | Failure:
    try:
        return await talk
    except acp.RequestError as error:
        return turn.explain(error, cli)
    except ConnectionError:
        return failures.explain_exit(cli, process.exit_code or 0, str(line.asides))
    except ValueError as error:
        return Failure("crashed", one_line(f"Its answer does not follow the Agent Client Protocol: {error}", 300))
