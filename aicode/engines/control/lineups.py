"""For each strategy: who takes part, and what it is told. An agent that the user did not name is a preference."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from aicode.config.workflows import DYNAMIC
from aicode.engines.control.order import Order
from aicode.engines.control.project import Project
from aicode.engines.control.roster import Casting, Wish
from aicode.engines.runs import options
from aicode.engines.runs.plan import Stage
from aicode.errors import UsageError

if TYPE_CHECKING:
    from aicode.context.library.library import Library

_PLANNER, _WRITER, _REVIEWER = "claude", "codex", "claude"
CHECKS_ONLY = "checks-only"
"""A workflow with no agent, which judges the user's own change."""
_USUAL_ENTRANTS, _MOST_ENTRANTS = 3, 26


class Lineup(NamedTuple):
    name: str
    casting: Casting
    strategy: options.Strategy
    source: tuple[str, ...] = ()
    """The setting that names its agents, where that is not the order itself."""


def line_up(project: Project, order: Order) -> Lineup:
    offline = order.offline or project.config.settings.offline.enabled
    for agent in order.agents:
        project.roster.agent(agent)
    return _STRATEGIES[order.strategy](project, order, offline)


def _workflow(project: Project, order: Order, offline: bool) -> Lineup:
    if order.workflow == CHECKS_ONLY and CHECKS_ONLY not in project.workflows:
        return Lineup(CHECKS_ONLY, Casting([Stage("checks")]), options.Verify())
    name = "offline-default" if offline and order.workflow == "default" else order.workflow
    casting = project.cast(name, only=order.agent, offline=offline)
    if name != DYNAMIC or name in project.config.workflows:
        return Lineup(name, casting, options.Workflow(), ("workflows", name))
    casting.stages[:0] = _cast(project, order, offline, Wish(Stage("route", _PLANNER))).stages
    casting.pool = _pool(project, order, offline)
    return Lineup(name, casting, options.Dynamic(casting.pool))


def _team(project: Project, order: Order, offline: bool) -> Lineup:
    team, limits = project.config.agentic_team, project.config.settings.agentic_team
    members = team.members
    wishes = [
        Wish(Stage("turn", role.agent or _WRITER, role.fallback, name), named=team.binds(name))
        for name, role in sorted(members.items(), key=lambda pair: not pair[1].edits)  # a follow-up's writer is first
    ]
    casting = _cast(project, order, offline, *wishes)
    playing = {stage.role: stage.agent for stage in casting.stages}
    roles = {
        name: options.Role(
            role.title or name.replace("_", " ").capitalize(),
            role.responsibilities or "",
            bool(role.edits),
            playing[name],
        )
        for name, role in members.items()
    }
    turns = order.max_turns or team.max_turns
    strategy = options.Team(roles, team.lead_role, turns, limits.max_message_chars, limits.repeat_route_limit)
    return Lineup("team", casting, strategy, ("agentic_team", "roles"))


def _race(project: Project, order: Order, offline: bool) -> Lineup:
    entrants = order.agents or _pool(project, order, offline)[:_USUAL_ENTRANTS]
    entrants = entrants * (order.times or (2 if len(entrants) == 1 else 1))
    if not 2 <= len(entrants) <= _MOST_ENTRANTS:
        raise UsageError(f"A race takes 2 to {_MOST_ENTRANTS} candidates. Set them with --agents and --times.")
    wishes = [Wish(Stage("implement", agent), named=bool(order.agents)) for agent in entrants]
    return Lineup("race", _cast(project, order, offline, *wishes, _reviewing(order)), options.Race(order.first))


def _swarm(project: Project, order: Order, offline: bool) -> Lineup:
    writers = [Wish(Stage("implement", agent), named=bool(order.agents)) for agent in order.agents or [_WRITER]]
    planner = Wish(Stage("plan", order.agents[0]), named=True) if order.agents else Wish(Stage("plan", _PLANNER))
    casting = _cast(project, order, offline, planner, *writers, _reviewing(order))
    workers = order.workers or project.config.swarm.workers
    return Lineup("swarm", casting, options.Swarm(workers, order.tasks, order.approve))


def _ask(project: Project, order: Order, offline: bool) -> Lineup:
    router = Wish(Stage("route", order.agents[0]), named=True) if order.agents else Wish(Stage("route", _PLANNER))
    casting = _cast(project, order, offline, router)
    casting.pool = _pool(project, order, offline)
    return Lineup("ask", casting, options.Ask(casting.pool, order.route_only))


def with_specialists(ask: options.Ask, library: "Library", task: str) -> options.Ask:
    """Only the one that the task names, if it names one."""
    from aicode.context.library.routing import route

    found = route(library, task)
    entries = [found.specialist] if found.specialist and found.named else library.specialists
    specialists = {entry.name: options.Specialist(entry.description, entry.body) for entry in entries}
    ranked = [match.entry.name for match in found.ranking if match.fits and match.entry.name in specialists]
    return replace(ask, specialists=specialists, ranked=ranked[:3])


def _reviewing(order: Order) -> Wish:
    return Wish(Stage("review", order.reviewer or _REVIEWER), named=bool(order.reviewer))


def _cast(project: Project, order: Order, offline: bool, *wishes: Wish) -> Casting:
    return project.roster.cast(wishes, only=order.agent, offline=offline)


def _pool(project: Project, order: Order, offline: bool) -> list[str]:
    if chosen := [order.agent] if order.agent else order.agents:
        return _cast(project, order, offline, *(Wish(Stage("implement", it), named=True) for it in chosen)).writers
    return project.roster.fit(offline=offline)


_STRATEGIES: dict[str, Callable[[Project, Order, bool], Lineup]] = {
    "workflow": _workflow,
    "team": _team,
    "race": _race,
    "swarm": _swarm,
    "ask": _ask,
}
