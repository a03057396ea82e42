"""The MCP servers that a run may use: those in the config, and those of bundles that the user has approved."""

import os
import shlex
from collections.abc import Iterable, Iterator

from aicode.config.mcp import ConnectorConfig
from aicode.engines.agents.connector import OWN_SERVER, Connector
from aicode.engines.agents.interface import Agent
from aicode.engines.agents.wiring import takes_connectors
from aicode.engines.control.project import Project
from aicode.errors import suggest
from aicode.text import listed


def for_run(
    project: Project, agents: Iterable[Agent], notes: list[str], *, routes: bool, offline: bool
) -> dict[str, Connector]:
    """Those that its agents are given, and with `routes` all. What an agent must do without goes into `notes`."""
    given = [(agent, name) for agent in agents for name in agent.connectors]
    known = known_in(project) if given or routes else {}
    off = {name for name, entry in project.config.connectors.items() if not entry.enabled}
    usable = {name: it for name, it in known.items() if name not in off and (it.local or not offline)}
    for agent, name in given:
        if name not in known:
            fix = suggest(name, known) if known else "Add it under `connectors`, or approve a bundle's server."
            raise project.layers.error(("agents", agent.name, "connectors"), f"unknown connector '{name}'. {fix}")
        if name not in usable and name not in off:
            notes.append(f"{agent.name} goes without the connector {name}, which is not marked `offline`.")
        elif name in usable and not takes_connectors(agent):
            notes.append(f"{agent.name} goes without the connector {name}: it cannot be given an MCP server.")
    return {name: it for name, it in usable.items() if routes or name in {name for _, name in given}}


def check(project: Project) -> list[str]:
    """What any agent must do without. Raises `UsageError` if one names a connector that there is not."""
    notes: list[str] = []
    for_run(project, [each.agent for each in project.roster.candidates.values()], notes, routes=False, offline=False)
    return notes


def described(project: Project) -> Iterator[str]:
    """For the trust question: each that is configured or given to an agent, and what it can do unasked."""
    agents = [each.agent for each in project.roster.candidates.values() if takes_connectors(each.agent)]
    settings = project.config.connectors
    for name, connector in (known_in if any(it.connectors for it in agents) else configured)(project).items():
        holders = [agent.name for agent in agents if name in agent.connectors]
        if settings[name].enabled if name in settings else holders:
            unasked = f". {listed(holders)} may call any of its tools unasked, those that write too"
            yield f"{connector}{unasked * bool(holders)}"


def configured(project: Project) -> dict[str, Connector]:
    top = str(project.checkout.root) if project.checkout else "/"
    return {name: _connector(name, entry, top) for name, entry in project.config.connectors.items()}


def known_in(project: Project) -> dict[str, Connector]:
    from aicode.context.library.servers import approved_servers

    bundled = {
        it.name: Connector(
            name=it.name,
            command=[it.command, *it.args] if it.command else [],
            cwd=it.cwd,
            env=it.env,
            url=it.url,
            headers=it.headers,
            description=f"A server of the bundle {it.bundle}.",
        )
        for it in approved_servers(require_signature=project.config.skills.require_signature)
    }
    return {name: it for name, it in (bundled | configured(project)).items() if name != OWN_SERVER}


def _connector(name: str, entry: ConnectorConfig, top: str) -> Connector:
    bearer = {"Authorization": f"Bearer ${{{entry.api_key_env}}}"} if entry.api_key_env else {}
    return Connector(
        name=name,
        command=[os.path.expanduser(word) for word in shlex.split(entry.command or "")],  # noqa: PTH111
        cwd=top,
        env={variable: f"${{{variable}}}" for variable in entry.env},
        url=entry.url or "",
        headers=bearer | {header: f"${{{variable}}}" for header, variable in entry.headers.items()},
        description=entry.description,
        timeout=entry.timeout,
        local=entry.offline,
    )
