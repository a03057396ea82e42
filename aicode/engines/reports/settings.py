"""An audit of the settings that a run really had, which its plan records."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from msgspec import Struct

from aicode.engines.agents.wiring import takes_connectors
from aicode.engines.reports.health import Remark
from aicode.engines.runs.costs import dollars
from aicode.engines.runs.discretion import Discretion
from aicode.engines.runs.plan import Plan
from aicode.text import counted, listed, plain

_SHELLS = {"sh", "bash", "zsh", "env", "sudo", "xargs", "python", "python3", "node", "perl", "ruby"}


class SettingsAudit(Struct):
    run: str
    settings: dict[str, str]
    remarks: list[Remark]


def audit_settings(run: str, plan: Plan) -> SettingsAudit:
    discretion, settings = Discretion(), _settings(plan)
    remarks = [*_risks(plan), *_gaps(plan)]
    if leaking := [
        name for name, value in settings.items() if "[redacted:" in value or discretion.text(value) != plain(value)
    ]:
        text = f"A secret is written into: {discretion.output(listed(leaking))}."
        remarks.insert(0, Remark("problem", text, "Keep it in an environment variable."))
    shown = {discretion.output(name): discretion.output(value) for name, value in settings.items()}
    return SettingsAudit(run, shown, remarks or [Remark("ok", "Nothing risky or missing was found.")])


def _settings(plan: Plan) -> dict[str, str]:
    usd, tokens = plan.budget.usd, plan.budget.tokens
    budget = ", ".join(filter(None, [dollars(usd) if usd else "", counted(tokens, "token") if tokens else ""]))
    return {
        "workflow": f"{plan.workflow}: {plan.outline}",
        **{f"agent {name}": agent.whereabouts for name, agent in plan.agents.items()},
        **{f"check {check.name}": str(check) for check in plan.checks},
        **{f"hook {point}": "; ".join(commands) for point, commands in plan.hooks.items()},
        **{f"connector {name}": str(it).removeprefix(f"{name}: ") for name, it in plan.connectors.items()},
        **({"setup": "; ".join(plan.setup)} if plan.setup else {}),
        "agents may run": "anything" if plan.unrestricted else "; ".join(["the checks", *plan.allow]),
        "install": plan.install,
        "budget": budget or "none",
        "repair rounds": str(plan.max_iterations),
    }


def _risks(plan: Plan) -> Iterator[Remark]:
    if plan.unrestricted:
        yield Remark("warning", "Editing agents may run any command.", "Remove `permissions.mode: full`.")
    elif wide := [command.strip() for command in plan.allow if command.strip() in _SHELLS]:
        text = f"Allowing {listed(wide)} lets agents run anything."
        yield Remark("warning", text, "Name whole commands in `permissions.allow`.")
    if plan.install == "always":
        text = "Whatever an agent adds to a manifest is installed, with no question."
        yield Remark("warning", text, "Set `workspace.install: ask`.")
    for agent in plan.agents.values():
        if agent.server and not agent.local and urlsplit(agent.server.endpoint).scheme == "http":
            yield Remark("warning", f"Code goes to {agent.name} unencrypted.", "Give it an https endpoint.")
        if takes_connectors(agent) and (given := [name for name in agent.connectors if name in plan.connectors]):
            yield Remark("note", f"{agent.name} may call any tool of {listed(given)} unasked, those that write too.")
    if plan.project_settings:
        yield Remark("note", "The repository's own settings and hooks for agents are in use.", "aicode trust --revoke")


def _gaps(plan: Plan) -> Iterator[Remark]:
    if plan.edits and not plan.checks:
        yield Remark("warning", "There is no check, so no result can be verified.", "Name one under `checks:`.")
    writers = {stage.agent for stage in plan.stages if stage.edits}
    if (reviewers := {stage.agent for stage in plan.stages if stage.task == "review"}) and len(
        writers | reviewers
    ) == 1:
        yield from (Remark("note", f"{agent} reviews its own work.") for agent in writers)
    if not (plan.spares or plan.fallbacks):
        yield Remark("note", "No agent stands by to take over from one that fails.")
    if not (plan.budget.usd or plan.budget.tokens or all(agent.local for agent in plan.agents.values())):
        yield Remark("note", "Spending has no limit.", "Set `settings.budget`, or give --budget.")
