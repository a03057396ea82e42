"""The tools that watch and steer a run."""

import asyncio
import time
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from aicode.app.mcp.session import Session, tell_progress
from aicode.context.tools.paging import Offset, page
from aicode.context.tools.tool import Tool
from aicode.errors import UsageError
from aicode.text import clip, listed, one_line

if TYPE_CHECKING:
    from aicode.engines.runs.state import State

RunName = Annotated[str, "A run's id, or `last`."]
Wait = Annotated[float, Meta(ge=0, le=3600), "Seconds to wait for its end. It goes on afterwards either way."]
PATIENCE = 40
"""Clients commonly give up on a call after 60 seconds."""
_POLL_SECONDS, _HEARTBEAT_SECONDS = 0.1, 10
_LISTED, _PATCH_PAGE = 30, 20_000


class RunReport(Struct, omit_defaults=True):
    id: str
    status: str
    next: str
    reason: str = ""
    question: str = ""
    steps: list[str] = []
    changed_files: list[str] = []
    changed_files_total: int = 0
    evidence: list[str] = []
    answer: str = ""
    cost_usd: float | None = None


class Diff(Struct, omit_defaults=True):
    id: str
    patch: str
    next_offset: int | None = None


async def run_status(session: Session, run: RunName = "last", wait: Wait = 0) -> RunReport:
    """Get a run's status, steps and evidence. Only `verified` means that aicode's own checks passed on its change."""
    return await follow(session, (await own_run(session, run)).id, wait)


async def run_diff(session: Session, run: RunName = "last", offset: Offset = 0) -> Diff:
    """Get a run's change so far, as a unified diff. Join its pages to apply it. Binary files are only named."""
    from aicode.engines.control.watching import change_of

    before, after = change_of(state := await own_run(session, run))
    patch = await asyncio.to_thread(state.store.patch, before, after) if before and after else b""
    text, following = page(patch.decode(errors="replace"), offset, _PATCH_PAGE)
    return Diff(state.id, str(text), following)


async def run_say(
    session: Session,
    run: RunName,
    message: str,
    now: Annotated[bool, "Interrupt the agent that is working."] = False,
    wait: Wait = 0,
) -> RunReport:
    """Steer a run, answer its agent's question, or follow up on its result. Only the user can give a permission."""
    from aicode.engines.control import requests
    from aicode.engines.control.order import check_text

    check_text(message, "message")
    journal, state = await session.journal(), await own_run(session, run)
    if state.question and state.question.yes_or_no:
        raise UsageError(f"Run {state.id} asks: {one_line(state.question.text, 200)} {_next(state)}")
    last = max((number for number, _ in await journal.commands(state.id, state.handled)), default=state.handled)
    # Signed, it cannot pass for the user's yes to a question that is asked meanwhile.
    signed = f"{message}\n(from an MCP client)"
    await requests.say(journal, session.checkout, state.id, signed, session.config_files, now=now)
    return await follow(session, state.id, wait, told=last + 1)


async def run_cancel(session: Session, run: RunName) -> RunReport:
    """Stop a run and all of its processes. Its work so far is kept."""
    from aicode.engines.control import steering

    await steering.cancel(await session.journal(), run_id := (await own_run(session, run)).id)
    return await follow(session, run_id, 0)


async def own_run(session: Session, name: str) -> "State":
    from aicode.engines.control.watching import find, look

    journal = await session.journal()
    state = (await look(journal, await find(journal, session.checkout, name))).state
    if state.project != session.checkout.project:
        raise UsageError(f"Run {state.id} belongs to another project.")
    return state


async def follow(session: Session, run_id: str, seconds: float, told: int = 0) -> RunReport:
    """Until it ends, or asks something after it has taken in message number `told`."""
    from aicode.engines.control.watching import look
    from aicode.engines.reports.lines import step_label
    from aicode.engines.runs.locks import RunLock

    journal, started, said = await session.journal(), time.monotonic(), ("", 0.0)
    while True:
        is_held, waited = RunLock.holder(run_id) is not None, time.monotonic() - started
        state = (await look(journal, run_id)).state
        if not is_held or waited >= seconds or (state.question and state.handled >= told):
            return await _report(session, state)
        doing = [step_label(step) for step in await journal.steps(run_id) if step.status == "running"]
        if (news := (f"Run {run_id}: {listed(doing) or state.status}", waited // _HEARTBEAT_SECONDS)) != said:
            await tell_progress.get()((said := news)[0])
        await asyncio.sleep(_POLL_SECONDS)


async def _report(session: Session, state: "State") -> RunReport:
    from aicode.engines.reports.lines import evidence_lines, step_line

    journal = await session.journal()
    steps, evidence = [step for step in await journal.steps(state.id) if step.is_work], await journal.evidence(state.id)
    return RunReport(
        state.id,
        state.status,
        _next(state),
        reason=state.reason,
        question=clip(state.question.text, 4000) if state.question else "",
        steps=[step_line(step, state).text for step in steps[-_LISTED:]],
        changed_files=state.changed_files[:_LISTED],
        changed_files_total=len(state.changed_files),
        evidence=[clip(line.text, 1000) for line in evidence_lines(state, evidence)][: 2 * _LISTED],
        answer=clip(evidence.answer, 8000) if evidence else "",
        cost_usd=state.cost_usd,
    )


def _next(state: "State") -> str:
    if state.question and state.question.yes_or_no:
        return f"Only the user can answer: `aicode attach {state.id}`."
    if state.question:
        return "Answer with run_say."
    if state.status in ("running", "waiting"):
        return "It goes on. Call run_status with `wait`."
    if state.status in ("interrupted", "cancelled"):
        return f"The user can go on with `aicode resume {state.id}`."
    if state.changed_files and not state.taken:
        return f"Read it with run_diff. Nothing reaches the checkout until `aicode apply {state.id}`."
    return "It has ended."


TOOLS = [
    Tool(run_status),
    Tool(run_diff),
    Tool(run_say, read_only=False, open_world=True),
    Tool(run_cancel, read_only=False),
]
