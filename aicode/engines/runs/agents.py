"""The steps that a strategy gives to agents: edit, review, consult, fill in a form."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from typing import TypeVar

from msgspec import Struct

from aicode.engines.agents.interface import Failure, Notice, Reply
from aicode.engines.agents.replies import last_fit
from aicode.engines.checks.evidence import SEVERITIES, Finding, Review
from aicode.engines.processes.waiting import in_thread, to_the_end
from aicode.engines.runs.attempt import Attempt
from aicode.engines.runs.forms import TEXT, Form, list_of, one_of, record
from aicode.engines.runs.inbox import ask_user
from aicode.engines.runs.plan import Stage
from aicode.engines.runs.prompting import Answer, Cue, Cueing
from aicode.engines.runs.relay import Relay, Work
from aicode.engines.runs.run import Halt, Run
from aicode.engines.runs.state import Question, Step
from aicode.engines.workspace.loan import lend
from aicode.engines.workspace.workspace import Workspace
from aicode.text import listed

T = TypeVar("T")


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


_FINDING = record(
    severity=one_of(*SEVERITIES), file={"type": ["string", "null"]}, line={"type": ["integer", "null"]}, text=TEXT
)
REVIEW_SCHEMA = record(findings=list_of(_FINDING))
_REVIEW = Form(
    _Findings,
    REVIEW_SCHEMA,
    'Your review held no verdict that can be read. Reply with one JSON object alone, whose key "findings" is a list'
    ' of objects with "severity" (BLOCK, FIX, NIT or QUESTION), "file", "line" and "text". An empty list approves.',
)


async def edit(run: Run, name: str, agent: str, values: Mapping[str, str] = {}) -> Edited:
    """Let an agent change the files. If it asks a question, wait for the answer and let it go on."""

    async def work(step: Step, patience: float) -> Answer:
        _go_on_talking(run, step)
        async with _editing(run, step):
            return _answer(await Attempt(run, step, run.workspace, patience).ask(lambda _: Cue(name, values)))

    while True:
        step, answer = await _insist(Relay(run, name, agent, edits=True), work)
        ending = last_fit(answer.text, _Ending) or _Ending()
        run.heard = step.heard
        if not ending.question.strip(". "):  # three dots are the prompt's own example, echoed
            return Edited(answer.text, ending.answer if ending.answer.strip(". ") else "")
        await ask_user(run, "question", Question(ending.question))


async def consult(run: Run, name: str, agent: str, values: Mapping[str, str] = {}) -> tuple[Step, str]:
    """Ask an agent, which may read and not write."""

    async def work(step: Step, patience: float) -> Answer:
        _go_on_talking(run, step)
        async with _read_only(run, step) as workspace:
            return _answer(await Attempt(run, step, workspace, patience).ask(lambda _: Cue(name, values)))

    step, answer = await _insist(Relay(run, name, agent, edits=False), work)
    return step, answer.text


async def fill_in(
    run: Run,
    stage: Stage,
    cue: Cueing,
    form: Form[T],
    *,
    edits: bool = False,
    then: Callable[[Step, str], Awaitable[None]] | None = None,
) -> tuple[Step, str]:
    """The agent's last reply, for `form` to read. `then` is given it within the step, and so not again in a replay."""

    async def work(step: Step, patience: float) -> Answer:
        _go_on_talking(run, step)
        async with _editing(run, step) if edits else _read_only(run, step) as workspace:
            answer = await _until_it_fits(run, step, workspace, patience, cue, form)
        if then and not answer.failure:
            await then(step, answer.text)
        return answer

    step, answer = await _insist(Relay(run, stage.task, stage.agent, edits=edits, role=stage.role), work)
    return step, answer.text


async def review(run: Run, agent: str, values: Mapping[str, str], *, aside: bool = False) -> Review:
    """With `aside`, the reviewer reads a copy of the files, so that checks can run meanwhile."""

    async def work(step: Step, patience: float) -> Answer:
        async with _read_only(run, step, aside=aside) as workspace:
            answer = await _until_it_fits(run, step, workspace, patience, lambda _: Cue("review", values), _REVIEW)
        if answer.failure:
            return answer
        if verdict := _REVIEW.read(answer.text):
            await _report(run, step, verdict.findings)
            return Answer(answer.text, verdict.findings)
        step.ok, step.summary = False, "no verdict"
        return Answer()

    relay = Relay(run, "review", agent, edits=False, aside=aside)
    if not (done := await relay.carry_out(work)):
        return Review(missing=relay.excuses.rstrip("."))
    step, answer = done
    if answer.findings is None:
        return Review(missing=f"the review by {step.agent} gave no verdict")
    return Review(answer.findings)


async def _until_it_fits(
    run: Run, step: Step, workspace: Workspace, patience: float, cue: Cueing, form: Form[T]
) -> Answer:
    # Some models can call no tool while a schema is enforced, and an editing step needs its tools.
    attempt, reminder = Attempt(run, step, workspace, patience, None if step.edits else form.schema), ""
    for _ in range(form.tries):
        answer = _answer(await attempt.ask(cue, reminder))
        if answer.failure or form.read(answer.text) is not None:
            break
        reminder = form.ask_again(answer.text)
    return answer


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


def _go_on_talking(run: Run, step: Step) -> None:
    """An agent keeps one conversation for its edits, one for each kind of reading, and one for each role."""

    def thread(of: Step) -> object:
        return of.agent, of.role, of.edits or of.name

    recent = (other for other in reversed(run.own_steps) if other.id > run.state.forget_before)
    same = (other.conversation for other in recent if other.conversation and thread(other) == thread(step))
    step.conversation = step.conversation or next(same, None)


def _answer(outcome: Reply | Failure) -> Answer:
    return Answer(failure=outcome) if isinstance(outcome, Failure) else Answer(outcome.text)


@asynccontextmanager
async def _editing(run: Run, step: Step) -> AsyncIterator[Workspace]:
    try:
        yield run.workspace
    finally:
        await to_the_end(_keep_edits(run, step))


async def _keep_edits(run: Run, step: Step) -> None:
    await in_thread(run.workspace.expose_quick_edits, step.started)
    await run.checkpoint(step)
    await _note_outside_writes(run, step.started)


async def _note_outside_writes(run: Run, since: float) -> None:
    surroundings = run.workspace.surroundings
    if surroundings.riders or surroundings.nested:
        written = await in_thread(surroundings.written_since, run.workspace.root, max(since, surroundings.made))
        run.place.outside = sorted({*run.place.outside, *written})[:1000]


@asynccontextmanager
async def _read_only(run: Run, step: Step, *, aside: bool = False) -> AsyncIterator[Workspace]:
    if aside:
        copy = await in_thread(run.workspace.reading_copy, run.head)
        try:
            yield copy
        finally:
            await in_thread(copy.remove)
        return
    await run.put_files_at(run.head)
    began = time.time()
    async with lend(run.workspace, run.head, run.place.ignored) as loan:
        yield run.workspace
    await _note_outside_writes(run, began)
    if written := loan.written.edited + loan.written.untracked + loan.written.ignored:
        await run.emit(step, Notice(f"This step may not write, so its changes were thrown away: {listed(written)}"))
