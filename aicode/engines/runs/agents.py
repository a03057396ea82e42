"""The steps that a strategy gives to agents: edit, review, consult."""

import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from msgspec import Struct

from aicode.engines.agents.interface import Failure, Notice, Reply
from aicode.engines.agents.replies import last_fit
from aicode.engines.checks.evidence import SEVERITIES, Finding, Review
from aicode.engines.processes.waiting import in_thread, to_the_end
from aicode.engines.runs.attempt import Attempt
from aicode.engines.runs.briefing import Answer
from aicode.engines.runs.inbox import ask_user
from aicode.engines.runs.relay import Relay, Work
from aicode.engines.runs.run import Halt, Run
from aicode.engines.runs.state import Question, Step
from aicode.engines.workspace.loan import lend
from aicode.engines.workspace.workspace import Workspace
from aicode.text import listed

_FINDING_KEYS = {
    "severity": {"type": "string", "enum": list(SEVERITIES)},
    "file": {"type": ["string", "null"]},
    "line": {"type": ["integer", "null"]},
    "text": {"type": "string"},
}
_FINDING = {"type": "object", "properties": _FINDING_KEYS, "required": [*_FINDING_KEYS], "additionalProperties": False}
REVIEW_SCHEMA = {
    "type": "object",
    "properties": {"findings": {"type": "array", "items": _FINDING}},
    "required": ["findings"],
    "additionalProperties": False,
}
_ASK_AGAIN = (
    '\nYour review held no verdict that can be read. Reply with one JSON object alone, whose key "findings" is a list'
    ' of objects with "severity" (BLOCK, FIX, NIT or QUESTION), "file", "line" and "text". An empty list approves.\n'
)


class AgentFailed(Halt):
    """No agent was able to carry out a step."""


class Edited(Struct, frozen=True):
    text: str = ""
    answer: str = ""
    """What the agent gave in place of a change, if anything."""


class _Findings(Struct):
    findings: list[Finding]


class _Ending(Struct, forbid_unknown_fields=True):
    question: str = ""
    answer: str = ""


async def edit(run: Run, name: str, agent: str, values: Mapping[str, str] = {}) -> Edited:
    """Let an agent change the files. If it asks a question, wait for the answer and let it go on."""

    async def work(step: Step, patience: float) -> Answer:
        step.conversation = step.conversation or _conversation_of(run, step.agent)
        try:
            return _answer(await Attempt(run, step, run.workspace, patience).ask(values))
        finally:
            await to_the_end(_keep_edits(run, step))

    while True:
        step, answer = await _insist(Relay(run, name, agent, edits=True), work)
        ending = last_fit(answer.text, _Ending) or _Ending()
        run.heard = step.heard
        if not ending.question.strip(". "):  # three dots are the prompt's own example, echoed
            return Edited(answer.text, ending.answer if ending.answer.strip(". ") else "")
        await ask_user(run, "question", Question(ending.question))


async def consult(run: Run, name: str, agent: str, values: Mapping[str, str] = {}) -> str:
    """Ask an agent, which may read and not write."""

    async def work(step: Step, patience: float) -> Answer:
        async with _read_only(run, step, aside=False) as workspace:
            return _answer(await Attempt(run, step, workspace, patience).ask(values))

    _, answer = await _insist(Relay(run, name, agent, edits=False), work)
    return answer.text


async def review(run: Run, agent: str, values: Mapping[str, str], *, aside: bool = False) -> Review:
    """With `aside`, the reviewer reads a copy of the files, so that checks can run meanwhile."""

    async def work(step: Step, patience: float) -> Answer:
        async with _read_only(run, step, aside=aside) as workspace:
            for reminder in ("", _ASK_AGAIN):
                outcome = await Attempt(run, step, workspace, patience, REVIEW_SCHEMA).ask(values, reminder)
                if isinstance(outcome, Failure):
                    return _answer(outcome)
                if verdict := last_fit(outcome.text, _Findings):
                    await _report(run, step, verdict.findings)
                    return Answer(outcome.text, verdict.findings)
        step.ok, step.summary = False, "no verdict"
        return Answer()

    relay = Relay(run, "review", agent, edits=False, aside=aside)
    if not (done := await relay.carry_out(work)):
        return Review(missing=relay.excuses.rstrip("."))
    step, answer = done
    if answer.findings is None:
        return Review(missing=f"the review by {step.agent} gave no verdict")
    return Review(answer.findings)


async def _insist(relay: Relay, work: Work) -> tuple[Step, Answer]:
    if not (done := await relay.carry_out(work)):
        raise AgentFailed(relay.excuses)
    return done


async def _report(run: Run, step: Step, findings: list[Finding]) -> None:
    severities = [finding.severity for finding in findings]
    counts = [f"{severities.count(severity)} {severity}" for severity in SEVERITIES if severity in severities]
    step.ok, step.summary = "BLOCK" not in severities, ", ".join(counts) or "approved"
    for finding in findings:
        await run.emit(step, Notice(str(finding)))


def _conversation_of(run: Run, agent: str) -> str | None:
    own = (step for step in reversed(run.steps) if step.edits and step.agent == agent and step.conversation)
    return next((step.conversation for step in own if step.id > run.state.forget_before), None)


def _answer(outcome: Reply | Failure) -> Answer:
    return Answer(failure=outcome) if isinstance(outcome, Failure) else Answer(outcome.text)


async def _keep_edits(run: Run, step: Step) -> None:
    await in_thread(run.workspace.expose_quick_edits, step.started)
    await run.checkpoint(step)
    await _note_outside_writes(run, step.started)


async def _note_outside_writes(run: Run, since: float) -> None:
    surroundings = run.workspace.surroundings
    if surroundings.riders or surroundings.nested:
        written = await in_thread(surroundings.written_since, run.workspace.root, max(since, surroundings.made))
        run.state.outside = sorted({*run.state.outside, *written})[:1000]


@asynccontextmanager
async def _read_only(run: Run, step: Step, *, aside: bool) -> AsyncIterator[Workspace]:
    if aside:
        copy = await in_thread(run.workspace.reading_copy, run.head)
        try:
            yield copy
        finally:
            await in_thread(copy.remove)
        return
    await run.put_files_at(run.head)
    began = time.time()
    async with lend(run.workspace, run.head, run.state.ignored) as loan:
        yield run.workspace
    await _note_outside_writes(run, began)
    if written := loan.written.edited + loan.written.untracked + loan.written.ignored:
        await run.emit(step, Notice(f"This step may not write, so its changes were thrown away: {listed(written)}"))
