"""An overview as lines, tables and charts, for the terminal, the HTML page and the dashboard to draw."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from aicode.engines.reports.figures import Timed
from aicode.engines.reports.health import Remark
from aicode.engines.reports.lines import STATUS_TONES, Line, Tone
from aicode.engines.reports.overview import Overview
from aicode.engines.runs.costs import dollars
from aicode.text import counted, duration, listed, one_line

_TONES: dict[str, Tone] = {"ok": "good", "note": "info", "warning": "doubt", "problem": "bad"}
_OUTCOMES: dict[str, tuple[Tone, str]] = {
    "verified or answered": ("good", "verified answered"),
    "unverified": ("doubt", "unverified"),
    "failed": ("bad", "failed"),
    "other": ("info", "cancelled interrupted running waiting"),
}
_MOST_BARS, _NAME_WIDTH = 8, 40


class Series(NamedTuple):
    name: str
    tone: Tone
    values: list[float]


class Chart(NamedTuple):
    """Stacked bars."""

    title: str
    labels: list[str]
    series: list[Series]
    upright: bool = False
    shown: Callable[[float], str] = "{:,.0f}".format

    @property
    def totals(self) -> list[float]:
        return [sum(values) for values in zip(*(each.values for each in self.series), strict=True)]

    @property
    def legend(self) -> list[Series]:
        return [each for each in self.series if any(each.values) and len(self.series) > 1]


class Sheet(NamedTuple):
    title: str
    lines: Sequence[Line] = ()
    table: Sequence[list[str]] = ()
    """With its heading first."""
    charts: Sequence[Chart] = ()
    lines_first: bool = True

    @property
    def widths(self) -> list[int]:
        return [max(map(len, column)) for column in zip(*self.table, strict=True)]


def totals(report: Overview) -> str:
    rate = f", {report.success_rate:.0%} succeeded" if report.success_rate is not None else ""
    return counted(report.runs, "run") + rate


def _run(report: Overview) -> Sheet:
    if not (run := report.run):
        return Sheet("Run")
    facts = [run.status, run.taken, run.workflow, duration(run.seconds) if run.seconds else "", _moment(run.created)]
    lines = [Line(STATUS_TONES[run.status], ", ".join(filter(None, facts)) + f": {run.reason}" * bool(run.reason))]
    lines += [Line("info", f"Changed: {listed(run.changed_files, 8)}")] * bool(run.changed_files)
    rows = [[_name(it.step), _seconds(it.seconds), one_line(it.summary or it.status, 200)] for it in run.steps]
    longest = sorted(run.steps, key=lambda step: -(step.seconds or 0))[:_MOST_BARS]
    seconds = Series("time", "busy", [step.seconds or 0 for step in longest])
    chart = Chart("Longest steps", [_name(step.step) for step in longest], [seconds], shown=duration)
    table = _table("STEP TIME RESULT", rows)
    return Sheet(f"Run {run.id}: {one_line(run.task, 70)}", lines + run.evidence, table, [chart] * bool(rows))


def _agents(report: Overview) -> Sheet:
    rows, lines = [], []
    for it in report.agents:
        shares = [f"{count / it.runs:.0%}" if it.runs else "-" for count in (it.verified, it.applied)]
        tokens = _short(it.input_tokens + it.output_tokens)
        rows.append([_name(it.agent), f"{it.steps:,}", f"{it.failed:,}", *shares, *_times(it), tokens, _cost(it)])
        if kinds := [f"{count:,} {kind.replace('_', ' ')}" for kind, count in sorted(it.failures.items())]:
            lines.append(Line("info", f"Failures of {_name(it.agent)}: {', '.join(kinds)}"))
    top = report.agents[:_MOST_BARS]
    names = [_name(it.agent) for it in top]
    done = Series("done", "good", [it.steps - it.failed for it in top])
    median = Series("time", "busy", [it.median_seconds or 0 for it in top])
    charts = [
        Chart("Steps", names, [done, Series("failed", "bad", [it.failed for it in top])]),
        Chart("Median time of a step", names, [median], shown=duration),
    ]
    table = _table("AGENT STEPS FAILED VERIFIED APPLIED MEDIAN P90 TOKENS COST", rows)
    return Sheet("Agents", lines, table, charts * bool(rows), lines_first=False)


def _workflows(report: Overview) -> Sheet:
    rows = []
    for it in report.workflows:
        rate = "-" if it.success_rate is None else f"{it.success_rate:.0%}"
        counts = [f"{it.runs:,}", rate, f"{it.statuses.get('failed', 0):,}", f"{it.applied:,}"]
        rows.append([_name(it.workflow), *counts, f"{it.repairs_per_run:.1f}", *_times(it), _cost(it)])
    top = report.workflows[:_MOST_BARS]
    charts = [
        Chart("Runs by day", [day[5:] for day in report.days], _outcomes(list(report.days.values())), upright=True),
        Chart("Runs by workflow", [_name(it.workflow) for it in top], _outcomes([it.statuses for it in top])),
    ]
    table = _table("WORKFLOW RUNS SUCCESS FAILED APPLIED REPAIRS MEDIAN P90 COST", rows)
    return Sheet("Workflows", (), table, charts * bool(rows), lines_first=False)


def _health(report: Overview) -> Sheet:
    return Sheet("Health", _remarks(report.health))


def _config(report: Overview) -> Sheet:
    if not (config := report.config):
        return Sheet("Config")
    rows = [[_name(name), one_line(value, 300)] for name, value in config.settings.items()]
    return Sheet(f"Config, as run {config.run} had it", _remarks(config.remarks), _table("SETTING VALUE", rows))


def _audit(report: Overview) -> Sheet:
    rows = [[_moment(deed.time), deed.run or "-", deed.via, deed.action, deed.detail] for deed in report.audit]
    return Sheet("Audit trail", (), _table("WHEN RUN VIA ACTION DETAIL", rows))


SHEETS = {
    "run": _run,
    "agents": _agents,
    "workflows": _workflows,
    "health": _health,
    "config": _config,
    "audit": _audit,
}


def _outcomes(counts: list[dict[str, int]]) -> list[Series]:
    return [
        Series(name, tone, [sum(each.get(status, 0) for status in statuses.split()) for each in counts])
        for name, (tone, statuses) in _OUTCOMES.items()
    ]


def _remarks(remarks: list[Remark]) -> list[Line]:
    return [Line(_TONES[it.status], it.text + f" → {it.fix}" * bool(it.fix)) for it in remarks]


def _table(heading: str, rows: list[list[str]]) -> list[list[str]]:
    return [heading.split(), *rows] if rows else []


def _name(text: str) -> str:
    return one_line(text, _NAME_WIDTH)


def _seconds(seconds: float | None) -> str:
    return "-" if seconds is None else duration(seconds)


def _times(timed: Timed) -> list[str]:
    return [_seconds(timed.median_seconds), _seconds(timed.p90_seconds)]


def _cost(timed: Timed) -> str:
    if timed.cost_usd is None or not (timed.cost_usd or timed.cost_is_whole):
        return "-"
    return "≥" * (not timed.cost_is_whole) + dollars(timed.cost_usd)


def _short(count: int) -> str:
    for unit, size in (("G", 10**9), ("M", 10**6), ("k", 10**3)):
        if count >= size:
            return f"{count / size:.1f}{unit}"
    return str(count or "-")


def _moment(when: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(when))
