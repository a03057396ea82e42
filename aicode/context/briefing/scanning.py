"""Asks the code graph about a task, without keeping a run waiting for a long scan."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from aicode.context.briefing import background
from aicode.context.briefing.code import Place
from aicode.context.code.graph import CodeGraph

MOST_FILES = 400
"""To read while the run waits: about a second's worth."""
_PATIENCE = 3
_UNFINISHED = "The code graph is being built while the agents work, so the briefing {}."


class _PutOff(Exception):
    pass


async def locate(
    ask: Callable[[CodeGraph], list[Place]], root: Path, problems: list[str], *, wait: bool
) -> list[Place]:
    answer: Future[tuple[list[Place], bool]] = Future()
    unwanted = threading.Event()

    def progress(stage: str, _: int, total: int) -> None:
        is_long = stage.startswith("Waiting") or (stage == "Reading" and total > MOST_FILES)
        if unwanted.is_set() or (is_long and not wait):
            raise _PutOff

    def work() -> None:
        try:
            with CodeGraph(root) as graph:
                is_fresh = wait or not background.is_scanning(root)
                try:
                    if is_fresh:
                        graph.refresh(progress, workers=None if wait else 1)
                except _PutOff:
                    is_fresh = False
                found = [] if unwanted.is_set() else ask(graph)
            answer.set_result((found, is_fresh))
        except Exception as error:
            answer.set_exception(error)

    answer.set_running_or_notify_cancel()
    threading.Thread(target=work, daemon=True).start()  # the loop's own threads would be waited for at exit
    try:
        found, is_fresh = await asyncio.wait_for(asyncio.wrap_future(answer), None if wait else _PATIENCE)
    except TimeoutError:
        found, is_fresh = [], False
    finally:
        unwanted.set()
    if not is_fresh:
        background.start(root)
        problems.append(_UNFINISHED.format("uses an older one" if found else "names no files"))
    return found
