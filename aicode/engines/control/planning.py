"""Turns a task and its options into a plan, and finds what in it still needs the user's consent."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from aicode.context.briefing.model import BriefingOptions
from aicode.engines.agents.interface import Agent
from aicode.engines.checks.model import Check
from aicode.engines.control import connectors, lineage
from aicode.engines.control.lineups import Lineup, line_up, with_specialists
from aicode.engines.control.order import Order
from aicode.engines.control.project import Project, Supplied
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.options import Ask, Verify
from aicode.engines.runs.plan import Budget, Plan, Stage
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError

_REVIEW_TASK, _VERIFY_TASK = "Review this change.", "Verify this change."
_NOT_TRUSTED = "This project is not trusted, so {}. `aicode trust` changes that."
_LEFT_OFF = "The repository's own {} are new or changed, and stay off until `aicode trust`."
_OPTIONAL = {"hooks": "agent settings", "library": "skills and notes"}
_NO_CHECKS = "No checks were found, so the result cannot be verified. Name one with --check or in the config."


class Consent(Struct):
    """The one question of a first run."""

    approvals: set[str]
    sections: dict[str, list[str]]
    """What to show: each heading with its lines."""


class Draft(Struct):
    plan: Plan
    consent: Consent | None


async def load_project(
    journal: Journal, checkout: Checkout | None, extra: Sequence[Path], *, offline: bool = False
) -> tuple[Project, bool]:
    """The project as far as it is trusted, and whether that leaves out any of its own settings."""
    if not checkout:
        return Project(None, extra, supplied=None, offline=offline), False
    supplied = Supplied(checkout, extra)
    trusted = supplied.approval("settings", supplied.settings) <= await lineage.trusted_in(journal, checkout)
    return Project(checkout, extra, supplied=supplied if trusted else None, offline=offline), not trusted


async def draft(journal: Journal, checkout: Checkout, order: Order) -> Draft:
    parent = await lineage.enclosing(journal, checkout.root)
    order = replace(order, offline=order.offline or await lineage.is_offline(journal, parent))
    project, held_back = await load_project(journal, checkout, order.config_files, offline=order.offline)
    ancestors = await lineage.ancestors(journal, parent, project.config.mcp)
    drafted = _draft(project, checkout, order, await lineage.trusted_in(journal, checkout), held_back=held_back)
    return Draft(replace(drafted.plan, ancestors=ancestors), drafted.consent)


def _draft(project: Project, checkout: Checkout, order: Order, trusted: set[str], *, held_back: bool) -> Draft:
    supplied = Supplied(checkout, order.config_files)
    only_reads = order.strategy == "workflow" and _only_reads(project, order.workflow)
    if held_back and not only_reads:
        project = Project(checkout, order.config_files, supplied=supplied, offline=order.offline)
    checks = project.checks(order.checks)
    detected = set() if order.checks or project.config.checks is not None else _check_approvals(checks)
    lineup = line_up(project, order)
    casting, unnamed = lineup.casting, _unnamed_agents(project, order, lineup)
    needed = _agent_approvals(unnamed.intersection(casting.cast))
    optional, files = supplied.optional(), list[Path]()
    if only_reads:  # someone else's code can be reviewed without trusting it
        optional = {"library": optional["library"]} if optional["library"] <= trusted else {}
        if held_back:
            casting.notes.append(_NOT_TRUSTED.format("its own settings are not used"))
        if not detected <= trusted:
            checks = []
            casting.notes.append(_NOT_TRUSTED.format("none of its code is run"))
    else:
        needed |= detected | supplied.approval("settings", supplied.settings)
        files = supplied.settings + supplied.hooks + supplied.library

    if not needed <= trusted:  # a question is due, so it covers what is optional and the spare agents too
        plan = _plan(project, checkout, order, lineup, checks, {kind for kind in optional if optional[kind]})
        cast = [plan.agents[agent] for agent in casting.cast]
        spares = [agent for agent in plan.agents.values() if agent not in cast]
        approvals = needed.union(*optional.values(), _agent_approvals(unnamed))
        return Draft(plan, _consent(project, approvals, cast, spares, checks, files, edits=plan.edits))
    casting.spares = [agent for agent in casting.spares if _agent_approvals(unnamed & {agent}) <= trusted]
    casting.notes += [_LEFT_OFF.format(_OPTIONAL[kind]) for kind in optional if not optional[kind] <= trusted]
    in_use = {kind for kind in optional if optional[kind] & trusted}
    return Draft(_plan(project, checkout, order, lineup, checks, in_use), None)


async def first_prompt(checkout: Checkout, plan: Plan) -> str:
    from aicode.context.briefing.briefing import brief
    from aicode.engines import strategies
    from aicode.engines.runs.prompting import opening_prompt

    options = replace(plan.briefing, wait_for_scan=True)
    briefing = await brief(plan.task, checkout.root, checkout.project, options, review_base=plan.review_base)
    plan.notes.extend(briefing.problems)
    return opening_prompt(plan, strategies.of(plan).first_cue(plan), briefing)


def whole_consent(checkout: Checkout, extra: Sequence[Path]) -> Consent:
    """For everything that any run in this project could ask about."""
    supplied = Supplied(checkout, extra)
    project = Project(checkout, extra, supplied=supplied)
    agents = [candidate.agent for candidate in project.roster.candidates.values() if not candidate.problem]
    checks = project.checks()
    approvals = supplied.approval("settings", supplied.settings).union(*supplied.optional().values())
    approvals |= _check_approvals(checks) | _agent_approvals(agent.name for agent in agents)
    files = supplied.settings + supplied.hooks + supplied.library
    return _consent(project, approvals, agents, [], checks, files, edits=True)


async def is_still_trusted(journal: Journal, checkout: Checkout, plan: Plan, extra: Sequence[Path]) -> bool:
    """Whether what an earlier plan took from the repository is approved today."""
    if not (plan.edits or plan.checks or plan.hooks):
        return True
    project, held_back = await load_project(journal, checkout, extra)
    detected = _check_approvals(project.checks()) if project.config.checks is None else set()
    return not held_back and detected & _check_approvals(plan.checks) <= await lineage.trusted_in(journal, checkout)


async def grant(journal: Journal, checkout: Checkout, consent: Consent) -> None:
    await journal.remember(checkout.project, "trust", consent.approvals)


def _only_reads(project: Project, workflow: str) -> bool:
    known = project.workflows.get(workflow)
    return known is not None and not any(Stage(step.kind).edits for step in known.steps)


def _unnamed_agents(project: Project, order: Order, lineup: Lineup) -> set[str]:
    """Those that neither the user's own config nor a flag names, and which therefore need approval."""
    casting, named = lineup.casting, set(order.agents)
    if order.agent or not lineup.source or project.is_named_by_user(*lineup.source):
        named |= casting.named
    if project.is_named_by_user("settings", "fallback"):
        named |= set(casting.fallbacks.values())
    agents = casting.cast + casting.spares
    return {agent for agent in agents if agent not in named and not project.is_named_by_user("agents", agent)}


def _plan(
    project: Project,
    checkout: Checkout,
    order: Order,
    lineup: Lineup,
    checks: list[Check],
    in_use: set[str],
) -> Plan:
    """`in_use` are the repository's optional files that the user trusts."""
    config, settings, casting = project.config, project.config.settings, lineup.casting
    offline = order.offline or settings.offline.enabled
    verifies = isinstance(lineup.strategy, Verify)
    reviews_first = verifies or casting.stages[0].task == "review"
    if not reviews_first and order.base:
        raise UsageError("--base is for a workflow that begins with a review, such as `-w review-only`.")
    if not reviews_first and order.task is None:
        command = "run" if order.strategy == "workflow" else order.strategy
        raise UsageError(f'There is no task. Give one, as in: aicode {command} "fix the date parser"')
    edits = (bool(casting.writers) and not verifies) or order.strategy != "workflow"
    notes = casting.notes + ([_NO_CHECKS] if (edits or verifies) and not checks else [])
    agents = {agent: project.roster.candidates[agent].agent for agent in casting.cast + casting.spares}
    stays_local = offline or (lineup.name in project.workflows and project.workflows[lineup.name].offline)
    usable = connectors.for_run(project, agents.values(), notes, routes=order.strategy == "ask", offline=stays_local)
    if isinstance(strategy := lineup.strategy, Ask):
        from aicode.context.library.library import load

        library = load(checkout.root, trusted="library" in in_use, require_signature=config.skills.require_signature)
        strategy = with_specialists(strategy, library, order.task or "")
    return Plan(
        task=order.task or (_VERIFY_TASK if verifies else _REVIEW_TASK),
        folder=checkout.folder,
        workflow=lineup.name,
        strategy=strategy,
        stages=casting.stages,
        agents=agents,
        agent_tools=config.mcp.agent_tools,
        offline=stays_local,
        connectors=usable,
        fallbacks={agent: spare for agent, spare in casting.fallbacks.items() if spare in casting.cast},
        spares=casting.spares,
        briefing=BriefingOptions(
            tokens=config.briefing.tokens,
            trusted="library" in in_use,
            memory=config.memory.options(checkout.root, offline=offline) if settings.enable_context_memory else None,
            require_signature=config.skills.require_signature,
        ),
        hooks=_hooks(project),
        hook_timeout=config.hooks.timeout,
        budget=Budget(order.budget.usd or settings.budget, order.budget.tokens or settings.token_budget),
        checks=checks,
        prompts=project.prompts,
        notes=list(dict.fromkeys(notes)),
        review_base=_review_base(checkout, order.base, "verify" if verifies else "review") if reviews_first else None,
        setup=config.workspace.setup if edits or checks else [],
        install="never"
        if offline or (config.workspace.install == "ask" and not order.attended)
        else config.workspace.install,
        max_untracked=config.workspace.max_untracked_mb * 2**20,
        allow=config.permissions.allow + order.allow,
        unrestricted=config.permissions.mode == "full",
        project_settings="hooks" in in_use,
        max_iterations=settings.max_iterations if order.max_iterations is None else order.max_iterations,
        idle_timeout=settings.idle_timeout,
        retry_timeout=settings.retry_timeout,
        parallel_checks=settings.parallel_checks,
        slow_checks=settings.slow_checks,
    )


def _hooks(project: Project) -> dict[str, list[str]]:
    return project.config.hooks.model_dump(exclude={"timeout"}, exclude_defaults=True)


def _review_base(checkout: Checkout, revision: str | None, verb: str) -> str:
    base = checkout.fork_point(revision) if revision else checkout.head()
    if not checkout.differs_from(base):
        raise UsageError(f"There is nothing to {verb}. Edit some files, or {verb} commits with --base REF.")
    return base or ""


def _check_approvals(checks: list[Check]) -> set[str]:
    return {f"check:{check.cwd}:{check.run}" for check in checks}


def _agent_approvals(names: Iterable[str]) -> set[str]:
    return {f"agent:{name}" for name in names}


def _consent(
    project: Project,
    approvals: set[str],
    agents: Iterable[Agent],
    spares: Iterable[Agent],
    checks: list[Check],
    files: list[Path],
    *,
    edits: bool,
) -> Consent:
    config = project.config
    setup = config.workspace.setup if edits or checks else []
    allowed = ["anything (permissions.mode is full)"] if config.permissions.mode == "full" else config.permissions.allow
    sections = {
        "These agents will see your code": list(map(str, agents)),
        "And these, if one of those fails": list(map(str, spares)),
        "These commands will run in a private copy, with your rights": [*setup, *map(str, checks)],
        "These hooks will run in your checkout": [hook for hooks in _hooks(project).values() for hook in hooks],
        "These MCP servers may be used, with your rights": list(connectors.described(project)),
        "Editing agents may also run": allowed if edits else [],
        "These files of the repository will take effect": [os.path.relpath(file) for file in files],
    }
    return Consent(approvals, {heading: lines for heading, lines in sections.items() if lines})
