"""Runs a check on any commit, as a journaled step, and never twice on the same tree."""

import hashlib
import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from aicode.engines.agents.interface import Notice, Text
from aicode.engines.checks import runners
from aicode.engines.checks.execute import execute
from aicode.engines.checks.model import Check, Focus, Result, tally
from aicode.engines.runs.locks import queue
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Step
from aicode.engines.workspace.loan import lend
from aicode.engines.workspace.relocate import Relocation
from aicode.text import one_line

_BASELINE_SECONDS = 24 * 3600
_CODE = (".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".go", ".rs", ".java", ".c", ".h", ".cpp", ".md", ".lock")


class Reading(Struct, frozen=True):
    result: Result
    commit: str
    created: list[str] = []
    """Untracked files that the check left."""
    rewritten: list[str] = []
    """New files of the change, other than code, that the check wrote over."""


async def check_on(run: Run, check: Check, commit: str, focus: Focus | None = None, why: str = "") -> Reading:
    """`why` labels the step. A "retry" is the one way to run a check again on the same tree."""
    focus = focus if runners.selects(check) else None
    where = f"{run.place.workspaces}/{_installs(run)}"
    where = run.own_key(where) if run.lane else where  # a lane's result never answers for the run's own workspace
    key = f"check/{_digest(run, check, commit, focus)}/{where}/{why == 'retry'}"
    if (earlier := run.recorded(key)) and earlier.status == "failed" and earlier.turn != run.state.turn.number:
        key += f"/{run.state.turn.number}"  # it proved nothing, and the cause may be gone

    async def work(step: Step) -> Reading:
        async def waiting() -> None:
            await run.emit(step, Notice("Waiting for other checks in this repository."))

        async with queue(f"checks-{run.state.project}", run.plan.parallel_checks, waiting):
            reading = await _read(run, step, check, commit, focus)
        result = reading.result
        step.ok, step.summary = result.outcome == "passed", summary(result)
        step.status = "done" if result.outcome in ("passed", "failed") or not result.whole else "failed"
        return reading

    name = f"{check.name} ({why})" if why else check.name
    return await run.step(Step(key=key, name=name, kind="check"), Reading, work)


async def baseline(run: Run, check: Check, base: str, focus: Focus | None = None) -> Result:
    """The check on a tree from before the change. Other runs from the same tree share the result."""
    journal, project = run.journal, run.state.project
    surroundings = run.workspace.surroundings.fingerprint, run.plan.setup
    wanted, whole = (_digest(run, check, base, part, surroundings) for part in (focus, None))
    shareable = _is_as_made(run)
    for item in dict.fromkeys([whole, wanted]) if shareable else ():
        if known := await journal.fact(project, "baseline", item, Result, _BASELINE_SECONDS):
            return known
    result = (await check_on(run, check, base, focus, "before the change")).result
    if shareable and result.outcome not in ("timeout", "cannot_start"):
        await journal.remember(project, "baseline", [whole if result.whole else wanted], result)
    return result


async def stream(run: Run, step: Step, check: Check, focus: Focus | None = None) -> Result:
    """Run a command in the workspace as it is, with its output in the step's transcript."""
    workspace = run.workspace
    # A command that names the checkout by its path would judge the user's files, not the change.
    command = Relocation({Path(workspace.surroundings.origin): workspace.root}).existing(check.run)
    env = run.environment(check.cwd)
    with run.scratch() as scratch:
        moved = replace(check, run=command)
        return await execute(moved, workspace.root, env, scratch, focus, lambda text: run.emit(step, Text(text)))


def summary(result: Result) -> str:
    if result.outcome not in ("passed", "failed"):
        return one_line(result.telling.partition("\n")[0], 100)
    return (tally(result.tests) or result.outcome) + ("" if result.whole else " (selected)")


async def _read(run: Run, step: Step, check: Check, commit: str, focus: Focus | None) -> Reading:
    workspace, changes = run.workspace, run.store.changes(run.state.base, commit)
    fresh = [change.path for change in changes if change.added and not change.path.endswith(_CODE)]
    async with lend(workspace, commit, run.place.ignored, keep_ignored=True) as loan:
        before = _stamps(workspace.root, fresh)
        result = await stream(run, step, check, focus)
        rewritten = [path for path, stamp in _stamps(workspace.root, fresh).items() if stamp != before.get(path)]
    return Reading(result, commit, loan.written.untracked[:1000], rewritten)


def _stamps(root: Path, paths: list[str]) -> dict[str, int]:
    return {path: (root / path).lstat().st_mtime_ns for path in paths if os.path.lexists(root / path)}


def _installs(run: Run) -> int:
    return sum(step.name == "install" and step.status == "done" for step in run.own_steps)


def _is_as_made(run: Run) -> bool:
    """Whether its dependencies are still the user's."""
    return not any(_installs(line) or line.place.outside for line in (run, run.shared.main))


def _digest(run: Run, check: Check, commit: str, *more: object) -> str:
    return hashlib.sha256(ascii((check, run.store.tree(commit), more)).encode()).hexdigest()[:32]
