"""The MCP servers that an agent has for one step: aicode's own, which only reads, and its connectors."""

import json
import os
import sys
from pathlib import Path

from aicode.engines.agents.connector import OWN_SERVER, Connector
from aicode.engines.agents.interface import Notice
from aicode.engines.agents.wiring import takes_connectors
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Step
from aicode.engines.workspace.workspace import Workspace

_PLACES = ("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "LANG", "LC_ALL")
"""Some CLIs would not pass these on."""


async def servers_for(run: Run, step: Step, workspace: Workspace, scratch: Path) -> list[Connector]:
    agent, plan = run.plan.agents[step.agent], run.plan
    if not takes_connectors(agent):
        return []
    servers = [_own(run, workspace, scratch)] if plan.agent_tools else []
    # A connector may write, which a step that only reads must not.
    for connector in [plan.connectors[name] for name in agent.connectors if name in plan.connectors and step.edits]:
        run.journal.secrets.add(connector.variables)
        if connector.problem:
            await run.emit(step, Notice(f"It goes without the connector {connector.name}. {connector.problem}"))
        else:
            servers.append(connector)
    return servers


def _own(run: Run, workspace: Workspace, scratch: Path) -> Connector:
    from aicode.context.tools.lending import Loan
    from aicode.context.tools.sources import Remembering

    state, memory, manifest = run.state, run.plan.memory, scratch / "lent.json"
    remembering = Remembering(state.project, state.root, memory) if memory else None
    loan = Loan(str(workspace.root), state.root, str(workspace.home / ".graph.db"), remembering)
    manifest.write_text(json.dumps(loan.manifest()))
    command = [sys.executable, "-P", "-m", "aicode.context.tools.lent", str(manifest)]
    return Connector(name=OWN_SERVER, command=command, env={it: os.environ[it] for it in _PLACES if it in os.environ})
