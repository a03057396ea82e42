"""Asks the code graph who calls what a change touched, and what no test reaches.

It reads the commit and not the workspace, so it goes on beside checks that borrow the files.
"""

import asyncio
import os
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from aicode.context.briefing import background
from aicode.context.code.languages import is_unread_source, language_of, role_of
from aicode.engines.checks.evidence import Evidence, Reach
from aicode.engines.processes.waiting import in_thread, to_the_end
from aicode.engines.runs.judge import Judge
from aicode.errors import AicodeError, explain
from aicode.text import listed

if TYPE_CHECKING:
    from aicode.context.code.model import Node
    from aicode.context.code.query.reach import Change

_SECONDS_A_FILE = 0.002
_WORTH_WAITING = 2
_NOT_READY = "the code graph was not ready, and `aicode graph scan` builds it"


@asynccontextmanager
async def tracing(judge: Judge, commit: str, evidence: Evidence) -> AsyncIterator[None]:
    """Fills in `evidence.reach` while the body runs."""
    patience = _Patience(1 + min((time.time() - judge.run.state.created) / 10, 60))
    task = asyncio.create_task(in_thread(_trace, judge, commit, patience))
    try:
        yield
        evidence.reach = await asyncio.shield(task)
    finally:
        patience.ended.set()
        await to_the_end(task)


class _Patience:
    """Stops a scan that would add more than its share to the run's time."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self.ended = threading.Event()

    def outwait(self, is_scanning: Callable[[], bool]) -> None:
        """The briefing's scan holds the graph until it is done."""
        while is_scanning():
            if self.ended.wait(0.02) or time.monotonic() > self._deadline or self._seconds < _WORTH_WAITING:
                raise AicodeError(_NOT_READY)

    def __call__(self, stage: str, done: int, total: int) -> None:
        is_too_long = total * _SECONDS_A_FILE > self._seconds and stage == "Reading"
        is_locked_out = stage.startswith("Waiting") and time.monotonic() > self._deadline
        if is_too_long or is_locked_out or self.ended.is_set():
            raise AicodeError(_NOT_READY)


def _trace(judge: Judge, commit: str, patience: _Patience) -> Reach | None:
    try:
        paths = [change.path for change in judge.run.store.changes(judge.base, commit) if not change.deleted]
        unread = list(filter(is_unread_source, paths))
        if not any(role_of(path) == "code" for path in paths):
            return Reach(missing=_not_read(unread)) if unread else None
        patience.outwait(lambda: background.is_scanning(Path(judge.run.state.root)))
        change = _change(judge, commit, set(paths), patience)
    except Exception as error:  # it is advice, and must never cost a result
        return Reach(missing=explain(error))
    callers = {
        symbol.id: sorted(caller.id for caller in found if _is_product(caller) and caller != symbol)
        for symbol, found in change.callers.items()
        if _is_product(symbol)
    }
    return Reach(callers, [node.id for node in change.untested], _not_read(unread + change.unread))


def _is_product(node: "Node") -> bool:
    return node.role == "code" and node.kind != "test"  # Rust keeps tests beside the code


def _not_read(paths: list[str]) -> str:
    return f"the code graph does not read {listed(paths, 3)}" if paths else ""


def _change(judge: Judge, commit: str, paths: set[str], patience: _Patience) -> "Change":
    from aicode.context.briefing.background import is_scanning
    from aicode.context.code.graph import CodeGraph
    from aicode.context.code.query.history import changed_lines
    from aicode.context.code.versions import Version

    store, workspace = judge.run.store, judge.run.workspace

    def export(wanted: list[str], folder: Path) -> None:
        """A sparse checkout's commit holds more than its user has."""
        store.export(
            commit, [path for path in wanted if path in paths or os.path.lexists(workspace.root / path)], folder
        )

    entries = (record.split("\t", 1) for record in store.git.records("ls-tree", "-r", "-z", commit))
    blobs = {path: about.rpartition(" ")[2] for about, path in entries}
    version = Version(blobs, export, tuple(f"{folder}/" for folder in workspace.surroundings.nested))
    ranges = dict.fromkeys(paths, ()) | changed_lines(store.patch(judge.base, commit).decode(errors="replace"))
    if is_scanning(root := Path(judge.run.state.root)):  # the briefing's scan, which may have all its work ahead
        patience("Reading", 0, sum(1 for path in blobs if language_of(path)))
    with CodeGraph(root) as graph:
        return graph.change_at(version, ranges, patience)
