"""All that `aicode report` says, from the journal alone. As JSON, it is these structs."""

import time
from collections.abc import Sequence

from msgspec import Struct

from aicode.engines.processes.waiting import in_thread
from aicode.engines.reports import figures
from aicode.engines.reports.figures import AgentFigures, WorkflowFigures
from aicode.engines.reports.health import Remark, health
from aicode.engines.reports.lines import Line, evidence_lines, step_label
from aicode.engines.reports.settings import SettingsAudit, audit_settings
from aicode.engines.runs.audit import Deed
from aicode.engines.runs.discretion import Discretion
from aicode.engines.runs.history import Past, seconds_of
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import LIVE, Status

USUAL_DAYS = 14


class StepSummary(Struct):
    step: str
    status: str
    ok: bool
    summary: str
    seconds: float | None


class RunSummary(Struct, kw_only=True):
    id: str
    task: str
    workflow: str
    status: Status
    reason: str
    taken: str | None
    created: float
    seconds: float | None
    cost_usd: float | None
    changed_files: list[str]
    steps: list[StepSummary]
    evidence: list[Line]


class Overview(Struct, kw_only=True):
    made: float
    runs: int
    success_rate: float | None
    run: RunSummary | None
    agents: list[AgentFigures]
    workflows: list[WorkflowFigures]
    days: dict[str, dict[str, int]]
    health: list[Remark]
    config: SettingsAudit | None
    audit: list[Deed]


async def overview(journal: Journal, runs: Sequence[Past], trail: list[Deed], days: int = USUAL_DAYS) -> Overview:
    """`runs` are oldest first. The summary and the config are those of the last."""
    plan = await journal.plan(runs[-1].state.id) if runs else None
    return Overview(
        made=time.time(),
        runs=len(runs),
        success_rate=figures.success_rate(past.state for past in runs),
        run=await _summary(journal, runs[-1]) if runs else None,
        agents=await in_thread(figures.agent_figures, runs),
        workflows=await in_thread(figures.workflow_figures, runs),
        days=figures.by_day(runs, days),
        health=await health(journal, runs, plan),
        config=audit_settings(runs[-1].state.id, plan) if plan else None,
        audit=trail,
    )


async def _summary(journal: Journal, past: Past) -> RunSummary:
    state, hide = past.state, Discretion().output  # a report is for passing on
    steps = [
        StepSummary(
            hide(step_label(step)),
            "interrupted" if step.status == "running" and state.status not in LIVE else step.status,
            step.ok,
            hide(step.summary),
            round(seconds_of(step), 3) if step.ended else None,
        )
        for step in await journal.steps(state.id)
    ]
    return RunSummary(
        id=state.id,
        task=hide(state.title),
        workflow=state.workflow,
        status=state.status,
        reason=hide(state.reason),
        taken=state.taken or None,
        created=state.created,
        seconds=past.seconds and round(past.seconds, 3),
        cost_usd=state.cost_usd,
        changed_files=state.changed_files,
        steps=steps,
        evidence=[Line(tone, hide(text)) for tone, text in evidence_lines(state, await journal.evidence(state.id))],
    )
