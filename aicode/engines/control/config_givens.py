"""What is there with no config at all, in the form of a config: the lowest layer, to be shown and edited."""

from contextlib import suppress
from typing import Any

from aicode.config.actions import ACTIONS
from aicode.config.team import BUILT_IN_ROLES
from aicode.config.workflows import BUILT_IN
from aicode.engines.checks.detect import detect
from aicode.engines.control.roster import Roster, Wish
from aicode.engines.runs.plan import Stage
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError


def givens(roster: Roster | None) -> dict[str, Any]:
    roles = {name: role.model_dump(exclude_defaults=True) for name, role in BUILT_IN_ROLES.items()}
    return {
        "agents": _agents(roster) if roster else {},
        "workflows": {name: _workflow(name, roster) for name in BUILT_IN},
        "agentic_team": {"roles": roles},
        "keys": {name: action.default_keys for name, action in ACTIONS.items()},
    }


def detected_checks(checkout: Checkout) -> list[dict[str, Any]]:
    checks = detect(checkout.root, checkout.files())
    fields = ({"name": c.name, "run": c.run, "cwd": c.cwd, "paths": list(c.paths), "junit": c.junit} for c in checks)
    return [{name: value for name, value in check.items() if value} for check in fields]


def _agents(roster: Roster) -> dict[str, Any]:
    agents = {}
    for name, candidate in sorted(roster.candidates.items(), key=lambda item: bool(item[1].problem)):
        found_in_ollama = candidate.agent.server and name.startswith("ollama/")
        agents[name] = {"type": "ollama", "model": candidate.agent.model} if found_in_ollama else {}
    return agents


def _workflow(name: str, roster: Roster | None) -> dict[str, Any]:
    """With the agents that would run it now, since those that a user's own workflow names are not preferences."""
    workflow = BUILT_IN[name].model_dump(exclude_defaults=True)
    if roster:
        with suppress(UsageError):
            wishes = [Wish(Stage(step.kind, step.agent or "")) for step in BUILT_IN[name].steps]
            stages = roster.cast(wishes, only=None, offline=BUILT_IN[name].offline).stages
            workflow["steps"] = [{"agent": stage.agent, "task": stage.task} for stage in stages]
    return workflow
