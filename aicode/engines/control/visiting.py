"""Lets the user into a run's workspace: in the agent's own interface, or in a shell."""

import os
import signal
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from msgspec import Struct

from aicode.engines.agents.interactive import interactive_command
from aicode.engines.control.holding import Hold, hold
from aicode.engines.control.watching import look
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import LIVE
from aicode.errors import UsageError


class Visit(Struct):
    what: str
    argv: list[str]
    cwd: Path
    env: dict[str, str]

    def enter(self) -> None:
        """Give it the terminal until it exits. Ctrl-C is for it, not for us."""
        ours = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            subprocess.run(self.argv, cwd=self.cwd, env=self.env | {"PWD": str(self.cwd)}, check=False)
        finally:
            signal.signal(signal.SIGINT, ours)


@asynccontextmanager
async def visit(journal: Journal, run_id: str, *, shell: bool) -> AsyncIterator[Visit]:
    """The run is paused meanwhile. Afterwards it goes on, and the user's edits become a step."""
    was_live = (await look(journal, run_id)).state.status in LIVE
    async with hold(journal, run_id, stop_with=signal.SIGTERM) as held:
        state = held.state
        held.needs_checkpoints()
        await held.tidy()
        paused = was_live and state.status == "interrupted"
        try:
            found = await _way_in(held, shell=shell)
            if paused:
                state.status, state.reason = "waiting", f"open in {found.what}"
                await held.save()
            yield found
        finally:
            if paused or (state.turn.finished and await held.has_hand_edits()):
                await held.launch()


async def _way_in(held: Hold, *, shell: bool) -> Visit:
    state, workspace = held.state, held.state.workspace
    if not workspace.exists:
        command = f"say {state.id} TEXT" if state.taken else f"resume {state.id}"
        raise UsageError(f"Run {state.id} has no workspace now. `aicode {command}` makes one.")
    plan, steps = await held.journal.plan(state.id), await held.journal.steps(state.id)
    # While lanes work, the way in is to the one whose agent was last at it.
    working = [step.lane for step in steps if step.lane and step.edits and workspace.lane(step.lane).exists]
    lane = working[-1] if working and not state.turn.finished else ""
    workspace, steps = workspace.lane(lane) if lane else workspace, [step for step in steps if step.lane == lane]
    cwd, env = workspace.ready_for_agent(plan.folder), workspace.environment(plan.folder)
    for step in [] if shell else sorted(steps, key=lambda step: (step.edits, step.id), reverse=True):
        if step.conversation and (argv := interactive_command(plan.agents[step.agent], step.conversation, cwd)):
            return Visit(step.agent, argv, cwd, env)
    return Visit("a shell", [os.environ.get("SHELL") or "/bin/sh"], cwd, env)
