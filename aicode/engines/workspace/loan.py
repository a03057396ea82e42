"""Lends a workspace to a review or a check, and throws away whatever that wrote.

The loan is noted on disk, so that after a crash a half-checked tree is never taken for an agent's work.
"""

import json
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from aicode.engines.processes.waiting import in_thread
from aicode.engines.workspace.paths import remove, write_whole
from aicode.engines.workspace.workspace import Survey, Workspace


class Loan:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._note = workspace.home / ".loan.json"
        self._shelf = workspace.home / ".shelf"
        self.written = Survey()
        """What the borrower wrote, once the loan has ended."""

    @property
    def is_open(self) -> bool:
        return self._note.exists()

    def begin(self, commit: str, ignored: Sequence[str]) -> None:
        """The agents' `ignored` files are shelved: they will not be in the result, so nothing may lean on them."""
        workspace = self._workspace
        self._promise(workspace.head, ignored)
        for path in ignored:
            _move(workspace.root / path, self._shelf / path)
        if commit != workspace.head:
            workspace.switch(commit)

    def end(self, *, keep_ignored: bool = False) -> None:
        workspace, note = self._workspace, json.loads(self._note.read_bytes())
        self.written, ignored = workspace.restore(note["head"])
        # One that is still in place was never shelved: the loan was cut short as it began or ended.
        fresh = [path for path in ignored if path not in note["shelved"] or os.path.lexists(self._shelf / path)]
        if not keep_ignored:
            workspace.delete(fresh)
        elif fresh:
            workspace.surroundings.known += fresh
            workspace.save()
        for path in note["shelved"]:
            _move(self._shelf / path, workspace.root / path)
        remove(self._shelf)
        self._note.unlink()

    def move(self, commit: str, ignored: Sequence[str]) -> None:
        """Take the files to `commit` for good. This too is finished after a crash, not mistaken for edits."""
        self._promise(commit, ignored)
        self.end()

    def _promise(self, head: str, shelved: Sequence[str]) -> None:
        write_whole(self._note, json.dumps({"head": head, "shelved": shelved}).encode())


@asynccontextmanager
async def lend(
    workspace: Workspace, commit: str, ignored: Sequence[str], *, keep_ignored: bool = False
) -> AsyncIterator[Loan]:
    """With `keep_ignored`, build products that git ignores stay, so that the next build is quick."""
    loan = Loan(workspace)
    try:
        await in_thread(loan.begin, commit, ignored)
        yield loan
    finally:
        if loan.is_open:
            await in_thread(loan.end, keep_ignored=keep_ignored)


def _move(source: Path, target: Path) -> None:
    if os.path.lexists(source) and not os.path.lexists(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
