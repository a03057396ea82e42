"""A run as JSON for scripts, and as Markdown for a person or another model."""

from collections.abc import Sequence
from typing import Any

import msgspec

from aicode.engines.checks.evidence import Evidence
from aicode.engines.reports.lines import MARKS, briefed_line, evidence_lines, headline, step_label
from aicode.engines.reports.scenes import lane_status, scene_of
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import LIVE, State, Step
from aicode.text import clip, plain


async def as_json(journal: Journal, state: State, pid: int | None, *, with_evidence: bool) -> dict[str, Any]:
    steps = [step for step in await journal.steps(state.id) if step.is_work]
    run = {
        "id": state.id,
        "status": state.status,
        "reason": state.reason,
        "task": (await journal.plan(state.id)).task,
        "workflow": state.workflow,
        "strategy": state.strategy,
        "lanes": [_lane(name, state) for name in state.lanes],
        "workspace": str(state.workspace.root),
        "pid": pid,
        "created": state.created,
        "ended": state.ended,
        "changed_files": state.changed_files,
        "cost_usd": state.cost_usd,
        "steps": [_step(step, state) for step in steps],
        "checks": [{"name": name, "passed": passed} for name, passed in state.checks.items()],
        "question": state.question.text if state.question else None,
        "waiting_until": state.waiting_until if state.status == "waiting" else None,
        "refused": state.refused,
        "spending": state.spending or None,
        "taken": state.taken or None,
        "branch": state.branch or None,
        "left_out": state.ignored + state.outside,
        "notes": state.notes,
        "briefed": state.briefed,
    }
    if with_evidence:
        run["evidence"] = msgspec.to_builtins(await journal.evidence(state.id))
        run |= msgspec.to_builtins(await scene_of(journal, state))
    return run


def as_markdown(state: State, task: str, steps: Sequence[Step], evidence: Evidence | None) -> str:
    work = [step for step in steps if step.is_work]
    sections = {
        "Task": _quoted(clip(task, 6000)),
        "Later messages": "\n\n".join(_quoted(clip(message, 2000)) for message in state.messages),
        "Answer": _quoted(clip(evidence.answer, 6000)) if evidence else "",
        "Steps": "\n".join(f"{n}. {step_label(step)}: {step.summary or step.status}" for n, step in enumerate(work, 1)),
        "Changed files": _fenced("\n".join(state.changed_files[:200])),
        "Evidence": evidence_markdown(state, evidence),
    }
    body = "".join(f"\n## {title}\n\n{text}\n" for title, text in sections.items() if text)
    return plain(f"# aicode run {state.id}\n{body}")


def evidence_markdown(state: State, evidence: Evidence | None, *, with_notes: bool = True) -> str:
    """Fenced, so that nothing which an agent or a test wrote is taken for markup."""
    if evidence and not with_notes:  # callers may be in work that the user has not shared
        evidence = msgspec.structs.replace(evidence, reach=None)
    lines = [headline(state), *evidence_lines(state, evidence)]
    private = (
        ()
        if with_notes
        else (*state.notes, briefed_line(state), *(line.text for line in lines if line.tone == "detail"))
    )
    return _fenced(plain("\n".join(f"{MARKS[line.tone]} {line.text}" for line in lines if line.text not in private)))


def _step(step: Step, state: State) -> dict[str, Any]:
    status = "interrupted" if step.status == "running" and state.status not in LIVE else step.status
    seconds = round(step.ended - step.started, 3) if step.ended else None
    usage = msgspec.structs.asdict(step.usage) if step.usage else None
    return {
        "name": step.name,
        "agent": step.agent,
        "lane": step.lane or None,
        "role": step.role or None,
        "status": status,
        "summary": step.summary,
        "seconds": seconds,
        "usage": usage,
    }


def _lane(name: str, state: State) -> dict[str, Any]:
    lane = state.lanes[name]
    about = {"name": name, "agent": lane.agent, "perspective": lane.role or None}
    return about | {"status": lane_status(lane, state), "reason": lane.reason, "taken": lane.taken}


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def _fenced(text: str) -> str:
    fence = "```"
    while fence in text:
        fence *= 2
    return f"{fence}\n{text}\n{fence}" if text else ""
