"""What the user says to a run: steering, pauses, and answers to its questions."""

import asyncio
from collections.abc import Callable

from msgspec import Struct

from aicode.engines.agents.interface import Notice
from aicode.engines.processes.waiting import to_the_end
from aicode.engines.runs.events import Asked, Said, Say
from aicode.engines.runs.locks import is_attended
from aicode.engines.runs.run import Run, Wait
from aicode.engines.runs.state import Question, Step
from aicode.text import one_line

_POLL_SECONDS = 0.1
_WORDS = {"y": True, "yes": True, "ok": True, "n": False, "no": False}


class Declined(Exception):
    """The user said no to going on."""


class Response(Struct, frozen=True):
    yes: bool | None = None
    """None for other words, which go on to the agents as a message."""
    edited: str = ""
    heard: int = 0
    """How many messages there were once it was given."""


async def listen(run: Run) -> None:
    """Take in what the user has said."""
    for number, command in await run.journal.commands(run.state.id, run.state.handled):
        if run.state.question:  # what comes now is its answer
            return
        await _take(run, number, command, command.text)
        if command.now:
            run.shared.urgent = len(run.state.messages)


async def interruption(run: Run, heard: int) -> None:
    """Returns once the user wants an agent that has `heard` so many messages to stop for another."""
    await listen(run)
    while run.shared.urgent <= heard:
        await asyncio.sleep(_POLL_SECONDS)
        await listen(run)


async def sit_out_pause(run: Run) -> None:
    if run.replaying:
        return
    await listen(run)
    if run.state.paused:
        await run.put_files_at(run.place.by_hand or run.head)
        await wait_while_paused(run)
        await run.notice_hand_edits()


async def wait_while_paused(run: Run) -> None:
    await show_waiting(run, Wait("paused"))
    while run.state.paused:
        await asyncio.sleep(_POLL_SECONDS)
        await listen(run)
    await show_waiting(run, None)


async def ask_user(run: Run, name: str, question: Question, *, no_ends_run: bool = False) -> Response:
    async def wait(step: Step) -> Response:
        async with run.shared.locks["question"]:
            if not asked_before:
                await listen(run)  # what was said before the question does not answer it
            await run.put_files_at(run.place.by_hand or run.head)
            response = await _answer_to(run, step, question, lambda: True)
        await run.notice_hand_edits()
        if response.yes is False and no_ends_run:
            raise Declined
        return response

    key = run.key(name)
    asked_before = run.recorded(key) is not None
    return await run.step(Step(key=key, name=name, kind="question"), Response, wait)


async def permit(run: Run, step: Step, what: str) -> bool:
    """Ask whoever is attached whether the agent may do this. With nobody there, it may not."""

    def attended() -> bool:
        return is_attended(run.state.id) or is_attended(run.state.project)

    word = None
    async with run.shared.locks["question"]:
        if attended():
            await listen(run)
            question = Question(f"May {step.agent} do this?\n{what}", yes_or_no=True)
            word = (await _answer_to(run, step, question, attended)).yes
    if word is None and not attended():
        await run.emit(step, Notice(f"Refused, as nobody is attached to ask: {what}"))
    return bool(word)


async def show_waiting(run: Run, wait: Wait | None) -> None:
    """The run reads `waiting` when it has a question, or when none of its lanes can go on."""
    state, waits = run.state, run.shared.waits
    waits.pop(run.lane, None)
    waits |= {run.lane: wait} if wait else {}
    busy = any(lane.is_busy and name not in waits for name, lane in state.lanes.items())
    shown = next((wait for wait in waits.values() if wait.question), waits.get(""))
    shown = shown or (None if busy else next(iter(waits.values()), None))
    state.status = "waiting" if shown else "running"
    reason, state.question, state.waiting_until = shown or Wait("")
    state.reason = one_line(reason, 200)
    await run.log.flush()
    await run.save()


async def _answer_to(run: Run, step: Step, question: Question, keep_waiting: Callable[[], bool]) -> Response:
    state = run.state
    try:
        await run.emit(step, Asked(question.text, question.yes_or_no))
        await show_waiting(run, Wait(question.text, question))
        run.shared.hooks.fire("needs_input", step)
        while keep_waiting():
            for number, command in await run.journal.commands(state.id, state.handled):
                word = _WORDS.get(command.text.strip().lower().rstrip(".!")) if question.yes_or_no else None
                said = command.text if question.yes_or_no else f"You asked: {question.text}\nThe answer: {command.text}"
                await _take(run, number, command, said if word is None and command.text else "")
                if command.text:
                    step.summary = one_line(command.text, 60) if step.kind == "question" else step.summary
                    return Response(word, command.edited, len(state.messages))
            await asyncio.sleep(_POLL_SECONDS)
        return Response()
    finally:
        await to_the_end(show_waiting(run, None))


async def _take(run: Run, number: int, command: Say, message: str) -> None:
    state = run.state
    if number > state.handled:
        state.handled, state.paused = number, command.pause
        state.messages += [message] if message else []
        state.allowed += command.allow
        state.refused = [refused for refused in state.refused if refused not in command.allow]
        if command.text:
            await run.emit(None, Said(command.text))
        await to_the_end(run.journal.save(state))
