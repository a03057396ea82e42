"""Runs a backend's program on a terminal, and passes on what it does."""

import asyncio
import shlex
import shutil
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from aicode.engines.agents.backend import Asking, Backend, Launch, Progress, Retry, Signal, scratch_file
from aicode.engines.agents.interface import Command, Emit, Failure, Notice, Reply, Request, ToolCall, ToolResult
from aicode.engines.agents.versions import unparsed
from aicode.engines.agents.watchdog import Watchdog
from aicode.engines.processes import child
from aicode.text import clip, one_line

_EVENT_LIMIT = 4000


async def drive(backend: Backend, emit: Emit) -> Reply | Failure:
    request = backend.request
    if isinstance(launch := backend.launch(), Failure):
        return launch
    async with started(launch, request, Path(scratch_file(request, "stdin", launch.stdin)), emit) as process:
        outcome = process if isinstance(process, Failure) else await _follow(process, backend, emit)
    if isinstance(outcome, Failure) and outcome.kind == "crashed" and backend.is_foreign():
        return await unparsed(backend.agent, request.env, outcome)
    return outcome


@asynccontextmanager
async def started(launch: Launch, request: Request, stdin: Path, emit: Emit) -> AsyncIterator[child.Child | Failure]:
    await emit(Command(shlex.join(launch.argv)))
    for notice in launch.notices:
        await emit(Notice(notice))
    program = launch.argv[0]
    if not shutil.which(request.cwd / program if "/" in program else program, path=request.env.get("PATH")):
        yield Failure("crashed", f"Could not start {program}: it is missing or not executable. Check its `command`.")
        return
    async with AsyncExitStack() as running:
        start = child.start(launch.argv, cwd=request.cwd, env={**request.env, **launch.env}, stdin=stdin, terminal=True)
        try:
            process: child.Child | Failure = await running.enter_async_context(start)
        except (OSError, ValueError) as error:
            process = Failure("crashed", one_line(f"Could not start {program}: {error}", 300))
        yield process


async def _follow(process: child.Child, backend: Backend, emit: Emit) -> Reply | Failure:
    watchdog = Watchdog(backend.agent, backend.request)
    outcome = await _read_to_the_end(process, backend, watchdog, emit)
    await process.end()
    await pass_on(backend.leftovers(), watchdog, emit)
    return outcome


async def _read_to_the_end(process: child.Child, backend: Backend, watchdog: Watchdog, emit: Emit) -> Reply | Failure:
    # Once the program has exited, the time that its children take to end is not held against it.
    while (exited := process.exit_code is not None) or watchdog.seconds_left() > 0:
        try:
            async with asyncio.timeout(None if exited else watchdog.seconds_left()):
                output = await process.read()
        except TimeoutError:
            continue
        if not output:
            await pass_on(backend.flush(), watchdog, emit)
            return watchdog.outcome or backend.exited(process.exit_code or 0)
        for stream, text in sorted(output):  # stderr first: it explains the result that follows it
            await pass_on(backend.read(stream, text), watchdog, emit)
        watchdog.heard()
    return watchdog.outcome or watchdog.expired()


async def pass_on(signals: Iterable[Signal], watchdog: Watchdog, emit: Emit) -> None:
    for signal in signals:
        watchdog.see(signal)
        match signal:
            case Reply() | Failure() | Progress() | Asking():
                pass
            case Retry(failure):
                if watchdog.outcome is None:
                    await emit(Notice(f"Retrying: {failure.message}"))
            case ToolCall(id, tool, detail):
                await emit(ToolCall(id, tool, clip(detail, _EVENT_LIMIT)))
            case ToolResult(id, ok, output):
                await emit(ToolResult(id, ok, clip(output, _EVENT_LIMIT)))
            case Notice(text):
                await emit(Notice(clip(text, _EVENT_LIMIT)))
            case _:
                await emit(signal)
