"""Runs that are started from within a run: whose they are, what they inherit, and how many there may be."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from aicode.config.paths import data_folder
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import State
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError
from aicode.text import counted

if TYPE_CHECKING:
    from aicode.config.mcp import McpConfig

_VARIABLE = "AICODE_RUN"


async def enclosing(journal: Journal, folder: Path) -> State | None:
    """The run that this process is within, by its ancestry or else by its folder."""
    for name in _marks():
        if state := await _state(journal, name):
            return state
    return await _owner(journal, folder)


async def is_offline(journal: Journal, run: State | None) -> bool:
    return run is not None and (await journal.plan(run.id)).offline


async def ancestors(journal: Journal, parent: State | None, limits: "McpConfig") -> list[str]:
    """Of a new run, eldest first. Raises `UsageError` if they leave no room for it."""
    if not parent:
        return []
    line = [*(await journal.plan(parent.id)).ancestors, parent.id]
    if len(line) > limits.max_depth:
        allowed = counted(limits.max_depth, "level")
        raise UsageError(f"This is within run {parent.id}, and `mcp.max_depth` allows {allowed} of runs within runs.")
    eldest = await _state(journal, line[0]) or parent
    later = [state for state in await journal.states(None, 1000) if state.created >= eldest.created]
    if sum([line[0] in (await journal.plan(state.id)).ancestors for state in later]) >= limits.max_runs:
        raise UsageError(f"Run {line[0]} has led to {counted(limits.max_runs, 'run')}, all that `mcp.max_runs` allows.")
    return line


async def trusted_in(journal: Journal, checkout: Checkout) -> set[str]:
    """A workspace has its project's approvals. They name contents, so nothing that an agent edits is approved."""
    run = await run_of_workspace(journal, checkout.root)
    own = await journal.facts(checkout.project, "trust")
    return own | await journal.facts(run.project, "trust") if run else own


async def run_of_workspace(journal: Journal, folder: Path) -> State | None:
    """The run on the user's own checkout that a workspace stems from, through any number of others."""
    run = await _owner(journal, folder)
    return run and (await run_of_workspace(journal, Path(run.root)) or run)


def _marks() -> Iterator[str]:
    """Some CLIs strip the environment of their MCP servers, but still have it themselves."""
    import psutil

    yield os.environ.get(_VARIABLE, "")
    for process in psutil.Process().parents():
        with suppress(psutil.Error):
            yield process.environ().get(_VARIABLE, "")


async def _owner(journal: Journal, folder: Path) -> State | None:
    workspaces = data_folder() / "workspaces"
    return await _state(journal, folder.relative_to(workspaces).parts[0]) if workspaces in folder.parents else None


async def _state(journal: Journal, run_id: str) -> State | None:
    is_known = run_id.isascii() and run_id.isalnum() and run_id in dict(await journal.ids_beginning(run_id))
    return await journal.state(run_id) if is_known else None
