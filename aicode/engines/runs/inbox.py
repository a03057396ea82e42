"""What the user says to a run: steering, and answers to its questions."""

import asyncio

from aicode.engines.processes.waiting import to_the_end
from aicode.engines.runs.events import Asked, Said, Say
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
    for number, command in commands:
        await _take(run, number, command, command.text)
    return any(command.now for _, command in commands)


async def interruption(run: Run) -> None:
    while not await listen(run):
        await asyncio.sleep(_POLL_SECONDS)


async def ask_user(run: Run, name: str, question: Question, *, no_ends_run: bool = False) -> bool:
    """Wait for the user. True for a plain yes; what is neither yes nor no goes on to the agents as a message."""

    async def wait(step: Step) -> bool:
        await listen(run)  # what was said before the question does not answer it
        await run.put_files_at(run.head)
        await run.emit(step, Asked(question.text, question.yes_or_no))
        await _show(run, question)
        while not (commands := await run.journal.commands(run.state.id, run.state.handled)):
            await asyncio.sleep(_POLL_SECONDS)
        number, command = commands[0]
        word = _WORDS.get(command.text.strip().lower().rstrip(".!")) if question.yes_or_no else None
        message = command.text if question.yes_or_no else f"You asked: {question.text}\nThe answer: {command.text}"
        await _take(run, number, command, message if word is None else None)
        await _show(run, None)
        await run.notice_hand_edits()
        if word is False and no_ends_run:
            raise Declined
        step.summary = one_line(command.text, 60)
        return bool(word)

    return await run.step(Step(key=run.key(name), name=name, kind="question"), bool, wait)


async def _take(run: Run, number: int, command: Say, message: str | None) -> None:
    if number > run.state.handled:
        run.state.handled = number
        run.state.messages += [message] if message else []
        await run.emit(None, Said(command.text))
        await to_the_end(run.journal.save(run.state))


async def _show(run: Run, question: Question | None) -> None:
    state = run.state
    state.question = question
    state.status, state.reason = ("waiting", one_line(question.text, 200)) if question else ("running", "")
    await run.log.flush()
    await run.save()
