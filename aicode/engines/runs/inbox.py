"""What the user says to a run: steering, and answers to its questions."""

import asyncio
from collections.abc import Callable

from aicode.engines.agents.interface import Notice
from aicode.engines.processes.waiting import to_the_end
from aicode.engines.runs.events import Asked, Said, Say
from aicode.engines.runs.locks import is_attended
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Question, Step
from aicode.text import one_line

_POLL_SECONDS = 0.1
_WORDS = {"y": True, "yes": True, "ok": True, "n": False, "no": False}


class Declined(Exception):
    """The user said no to going on."""


async def listen(run: Run) -> bool:
    """Take in what the user has said. True if they want the working agent interrupted."""
    commands = await run.journal.commands(run.state.id, run.state.handled)
    if run.state.question:  # what comes now is its answer
        return False
    for number, command in commands:
        await _take(run, number, command, command.text)
    return any(command.now for _, command in commands)


async def interruption(run: Run) -> None:
    while not await listen(run):
        await asyncio.sleep(_POLL_SECONDS)


async def ask_user(run: Run, name: str, question: Question, *, no_ends_run: bool = False) -> bool:
    """Wait for the user. True for a plain yes; what is neither yes nor no goes on to the agents as a message."""

    async def wait(step: Step) -> bool:
        if not asked_before:
            await listen(run)  # what was said before the question does not answer it
        await run.put_files_at(run.state.by_hand or run.head)
        word, step.summary = await _answer_to(run, step, question, lambda: True)
        await run.notice_hand_edits()
        if word is False and no_ends_run:
            raise Declined
        return bool(word)

    key = run.key(name)
    asked_before = run.recorded(key) is not None
    return await run.step(Step(key=key, name=name, kind="question"), bool, wait)


async def permit(run: Run, step: Step, what: str) -> bool:
    """Ask whoever is attached whether the agent may do this. With nobody there, it may not."""

    def attended() -> bool:
        return is_attended(run.state.id) or is_attended(run.state.project)

    while run.state.question:
        await asyncio.sleep(_POLL_SECONDS)
    word = None
    if attended():
        await listen(run)
        word, _ = await _answer_to(run, step, Question(f"May {step.agent} do this?\n{what}", yes_or_no=True), attended)
    if word is None and not attended():
        await run.emit(step, Notice(f"Refused, as nobody is attached to ask: {what}"))
    return bool(word)


async def show_waiting(run: Run, reason: str, *, question: Question | None = None, until: float | None = None) -> None:
    """With no reason, the wait is over."""
    state = run.state
    state.status, state.reason = "waiting" if reason else "running", one_line(reason, 200)
    state.question, state.waiting_until = question, until
    await run.log.flush()
    await run.save()


async def _answer_to(
    run: Run, step: Step, question: Question, keep_waiting: Callable[[], bool]
) -> tuple[bool | None, str]:
    run.state.question = question
    try:
        await run.emit(step, Asked(question.text, question.yes_or_no))
        await show_waiting(run, question.text, question=question)
        while not (commands := await run.journal.commands(run.state.id, run.state.handled)):
            if not keep_waiting():
                return None, ""
            await asyncio.sleep(_POLL_SECONDS)
        number, command = commands[0]
        word = _WORDS.get(command.text.strip().lower().rstrip(".!")) if question.yes_or_no else None
        message = command.text if question.yes_or_no else f"You asked: {question.text}\nThe answer: {command.text}"
        await _take(run, number, command, message if word is None else None)
        return word, one_line(command.text, 60)
    finally:
        await to_the_end(show_waiting(run, ""))


async def _take(run: Run, number: int, command: Say, message: str | None) -> None:
    state = run.state
    if number > state.handled:
        state.handled = number
        state.messages += [message] if message else []
        state.allowed += command.allow
        state.refused = [refused for refused in state.refused if refused not in command.allow]
        await run.emit(None, Said(command.text))
        await to_the_end(run.journal.save(state))
