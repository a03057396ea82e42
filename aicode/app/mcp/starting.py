"""The tools that start a run. A client names no command, and no agent that the user has not approved."""

import time
from typing import Annotated, Any

from msgspec import Meta

from aicode.app.mcp.following import PATIENCE, RunReport, Wait, follow
from aicode.app.mcp.session import Session
from aicode.context.tools.tool import Tool
from aicode.errors import AicodeError, UsageError
from aicode.text import counted, one_line

Task = Annotated[str, "What to do, in full. The agents see nothing of your conversation."]
OneAgent = Annotated[str, "One agent for every step. See list_agents."]


async def orchestrator_execute(
    session: Session,
    task: Task,
    workflow: Annotated[str, "See list_workflows."] = "default",
    agent: OneAgent = "",
    max_iterations: Annotated[int | None, "Rounds of repair, 0 to 100."] = None,
    wait: Wait = PATIENCE,
) -> RunReport:
    """Have coding agents carry out a task in a private copy of the project, judged by the project's checks."""
    return await _start(session, wait, agent, task=task, workflow=workflow, max_iterations=max_iterations)


async def agentic_team_execute(
    session: Session,
    task: Task,
    max_turns: Annotated[int, Meta(ge=0, le=1000), "0 leaves it to the config."] = 0,
    agent: OneAgent = "",
    wait: Wait = PATIENCE,
) -> RunReport:
    """Give a task to a team of roles, who talk it through and carry it out in a private copy of the project."""
    return await _start(session, wait, agent, task=task, strategy="team", max_turns=max_turns or None)


async def spawn_worker(session: Session, task: Task, agent: OneAgent = "", wait: Wait = 0) -> RunReport:
    """Start one agent on a part of your work, in its own copy of the files as they are now, and return at once.

    The project's checks judge its change. Start several, wait with run_status, read each with run_diff, apply what
    you want, and call verify.
    """
    return await _start(session, wait, agent, task=task, workflow="quick")


async def verify(
    session: Session,
    base: Annotated[str, "Judge everything since this git revision. With none, the uncommitted changes."] = "",
    wait: Wait = PATIENCE,
) -> RunReport:
    """Run the project's checks on a copy of the files as they are now, and get the verdict. No model is called."""
    from aicode.engines.control.lineups import CHECKS_ONLY

    return await _start(session, wait, "", workflow=CHECKS_ONLY, base=base or None)


async def _start(session: Session, wait: float, agent: str, **fields: Any) -> RunReport:
    from pydantic import ValidationError

    from aicode.engines.control import requests
    from aicode.engines.processes.waiting import to_the_end

    deadline = time.monotonic() + wait
    try:
        request = requests.RunRequest(agent=agent or None, **fields)
    except ValidationError as error:
        raise UsageError(" ".join(f"{each['loc'][0]}: {each['msg']}." for each in error.errors())) from None
    async with session.starting:  # or calls that come together would all find room
        await _needs_leave(session, agent)
        journal = await session.journal()
        run_id = await to_the_end(requests.start(journal, session.checkout, request, session.config_files))
    return await follow(session, run_id, deadline - time.monotonic())


async def _needs_leave(session: Session, agent: str) -> None:
    from aicode.engines.control.lineage import trusted_in
    from aicode.engines.control.watching import look_at_all
    from aicode.engines.runs.state import LIVE

    journal, checkout, (project, _) = await session.journal(), session.checkout, await session.project()
    approved = project.is_named_by_user("agents", agent) or f"agent:{agent}" in await trusted_in(journal, checkout)
    if agent in project.roster.candidates and not approved:
        project.roster.agent(agent)  # that it is not installed says more
        raise UsageError(
            f"The user has not approved {one_line(agent)}. They can run `aicode trust` in {checkout.root}."
        )
    going = [run for run in await look_at_all(journal, checkout.project, 1000) if run.state.status in LIVE]
    if len(going) >= project.config.mcp.max_runs:
        raise AicodeError(f"With {counted(len(going), 'run')} going here, `mcp.max_runs` allows no more. Wait for one.")


TOOLS = [
    Tool(function, read_only=False, open_world=True)
    for function in (orchestrator_execute, agentic_team_execute, spawn_worker, verify)
]
