"""A tool for each analyser in the registry."""

import asyncio
import inspect
from typing import Annotated, Any

from msgspec import Struct

from aicode.app.mcp.session import Session
from aicode.context.analysis.project import Project
from aicode.context.analysis.registry import ANALYSERS, Analyser
from aicode.context.analysis.report import Finding, Report, Status
from aicode.context.tools.paging import Limit, Offset, next_offset
from aicode.context.tools.tool import Tool

_FROM_THE_CONFIG = "service"
"""A client that chose the address could send the dependencies anywhere, or reach the user's own network."""


class Analysis(Struct, omit_defaults=True):
    status: Status
    totals: dict[str, int]
    findings: list[Finding] = []
    not_looked_at: dict[str, str] = {}
    absent: str = ""
    facts: dict[str, Any] = {}
    next_offset: int | None = None


def tools_in(group: str) -> list[Tool]:
    return [_tool(analyser) for analyser in ANALYSERS.values() if analyser.group == group]


def _tool(analyser: Analyser) -> Tool:
    async def analyse(session: Session, limit: int, offset: int, **given: Any) -> Analysis:
        if analyser.network:
            given[_FROM_THE_CONFIG] = await _service(session, is_dry_run=given["dry_run"])
        project = Project(session.root, await session.graph())
        return _paged(await asyncio.to_thread(analyser.run, project, **given), offset, limit)

    own = [(it.name, Annotated[it.type, it.help], it.default) for it in analyser.parameters]
    parameters = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            annotation=kind,
            default=inspect.Parameter.empty if default is None else default,
        )
        for name, kind, default in [("session", Session, None), *own, ("limit", Limit, 20), ("offset", Offset, 0)]
        if name != _FROM_THE_CONFIG
    ]
    analyse.__name__, analyse.__doc__ = analyser.name, analyser.description
    vars(analyse)["__signature__"] = inspect.Signature(parameters, return_annotation=Analysis)
    return Tool(analyse, read_only=analyser.read_only, open_world=analyser.network)


async def _service(session: Session, *, is_dry_run: bool) -> str:
    project, _ = await session.project()
    if not is_dry_run:
        await session.needs_network(project)
    return project.config.mcp.audit_service


def _paged(report: Report, offset: int, limit: int) -> Analysis:
    data, page = report.as_data(limit, offset), slice(offset, offset + limit)
    facts, totals = dict(report.facts), data["totals"]
    for name, fact in report.facts.items():
        if isinstance(fact, list | dict):
            facts[name] = fact[page] if isinstance(fact, list) else dict(list(fact.items())[page])
            totals[name] = len(fact)
    following = next_offset(max(total for name, total in totals.items() if name != "looked_at"), offset, limit)
    return Analysis(
        report.status, totals, report.findings[page], data["not_looked_at"], report.absent, facts, following
    )
