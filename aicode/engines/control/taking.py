"""Taking a result into the user's files, taking it back, and letting it go."""

import os
import signal
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from aicode.engines.control.holding import Hold, hold
from aicode.engines.processes.waiting import in_thread, to_the_end
from aicode.engines.runs.audit import Deed
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.learning import learn_fate
from aicode.engines.runs.locks import queue
from aicode.engines.runs.state import State
from aicode.engines.workspace import repositories
from aicode.engines.workspace.checkout import Checkout
from aicode.engines.workspace.edits import Edit, carry_out, obstacles
from aicode.engines.workspace.inventory import Inventory
from aicode.engines.workspace.merge import merge, with_edits
from aicode.engines.workspace.paths import within, write_whole
from aicode.engines.workspace.store import Change
from aicode.errors import AicodeError, UsageError
from aicode.text import listed


class NotVerified(UsageError):
    def __init__(self, state: State, verb: str = "apply") -> None:
        reason = state.reason.rstrip(".")
        self.summary = f"Run {state.id} is not verified, but {state.status}{reason and f': {reason}'}."
        super().__init__(f"{self.summary} To {verb} it anyway, add --force.")


class Conflict(AicodeError):
    def __init__(self, run_id: str, paths: list[str]) -> None:
        self.summary = f"Nothing was applied: your version of {listed(paths)} conflicts with the change."
        super().__init__(f"{self.summary} To have an agent redo it on today's files: aicode apply {run_id} --rebase")


class MovedOn(AicodeError):
    """The checkout is no longer the tree that the verdict was for."""


class Applied(Struct):
    files: list[str]
    remaining: list[str]
    moved_on: bool
    left_out: str | None = None
    """Where the agent's files that the change could not carry have been put."""


class _Landing(Struct):
    """Written before the first file is touched, so that a crash can be undone."""

    edits: list[Edit]
    base: str
    landed: str
    """The run's snapshot and its `landed` commit, as they were before."""
    root: bytes


async def apply(
    journal: Journal,
    checkout: Checkout | None,
    run_id: str,
    paths: Sequence[str] = (),
    *,
    force: bool = False,
    stop_if_moved: bool = False,
) -> Applied:
    """Merge the change, or the part of it under `paths`, into the working tree."""
    async with hold(journal, run_id) as held:
        state, store = held.state, held.state.store
        await held.needs_work()
        checkout = held.settle_in(checkout)
        pending = await pending_changes(state)
        chosen = _chosen(state, pending, paths)
        if state.status != "verified" and not force:
            raise NotVerified(state)
        async with queue(f"apply-{state.project}"):
            await in_thread(_roll_back_unfinished, state, checkout.root)
            limit = (await journal.plan(run_id)).max_untracked
            moved_on = await in_thread(_has_moved_on, state, checkout, limit)
            landing = await in_thread(merge, store, state.landed, state.head, chosen, checkout.root)
            if landing.conflicts:
                raise Conflict(run_id, landing.conflicts)
            if moved_on and stop_if_moved:
                raise MovedOn("Your files have changed since this run began, so its verdict is for an older tree.")
            await to_the_end(_land(held, checkout.root, landing.edits, chosen, whole=len(chosen) == len(pending)))
        unproven = f"({state.status}, by force) " * (state.status != "verified")
        await journal.audit([Deed("apply", "apply", unproven + listed([it.path for it in chosen], 50), run_id)])
        await learn_fate(journal, state)
        left_out = await in_thread(clear_workspace, state) if state.taken else None
        remaining = store.changed_paths(state.landed, state.head)
        return Applied([change.path for change in chosen], remaining, moved_on, left_out)


async def undo(journal: Journal, checkout: Checkout | None, run_id: str) -> list[str]:
    """Reverse the latest apply exactly, or change nothing. The run can then be applied again."""
    async with hold(journal, run_id) as held, queue(f"apply-{held.state.project}"):
        state, store = held.state, held.state.store
        here = held.settle_in(checkout).root
        unfinished = _record(state, state.applies + 1).exists()
        record = _record(state, state.applies + unfinished)
        if not record.exists():
            raise AicodeError(f"Run {run_id} has no apply to undo.")
        landing = msgspec.msgpack.decode(record.read_bytes(), type=_Landing)
        root, edits = _root_of(landing, here), [edit.reverse() for edit in landing.edits]
        if edited := await in_thread(obstacles, root, edits):
            raise AicodeError(f"Nothing was undone: {listed(edited)} changed after the apply. Put that back first.")
        if not unfinished:
            if landing.base == state.base:
                state.landed = landing.landed
            else:  # a later snapshot has taken the change in, with any of the user's edits that it was merged with
                state.base = state.landed = await in_thread(with_edits, store, state.base, edits)
                state.changed_files = store.changed_paths(state.base, state.head)
            state.applies, state.taken = state.applies - 1, "discarded" if state.taken == "discarded" else ""
            await held.save()
        await in_thread(carry_out, root, edits)
        record.unlink()
        paths = [edit.path for edit in edits if not edit.is_of_folder]
        await journal.audit([Deed("apply", "undo", listed(paths, 50), run_id)])
        await learn_fate(journal, state, undone=True)
        return paths


async def discard(journal: Journal, run_id: str) -> None:
    """Stop the run if need be, and remove its files. Its checkpoints stay until `gc`."""
    async with hold(journal, run_id, stop_with=signal.SIGINT) as held:
        state = held.state
        if state.taken == "applied" and state.turn.finished:
            raise UsageError(f"Run {run_id} was applied. To take that back: aicode undo {run_id}")
        await held.tidy()
        if state.status == "interrupted":
            state.status, state.reason = "cancelled", ""
        state.taken = "discarded"
        await held.save()
        await journal.audit([Deed("apply", "discard", run=run_id)])
        await in_thread(state.workspace.remove)
        await learn_fate(journal, state)


async def pending_changes(state: State) -> list[Change]:
    """Refuses when nothing is left to apply."""
    if pending := state.store.changes(state.landed, state.head):
        return pending
    if state.taken:  # a crash may have cut the clearing short
        await in_thread(clear_workspace, state)
    raise AicodeError(f"Run {state.id} {'is already applied' if state.changed_files else 'changed nothing'}.")


def _chosen(state: State, pending: list[Change], paths: Sequence[str]) -> list[Change]:
    if not paths or "." in paths:
        return pending
    if unknown := [path for path in paths if not any(within(change.path, {path}) for change in pending)]:
        raise UsageError(f"The change has nothing left to apply in {listed(unknown)}. See `aicode diff {state.id}`.")
    wanted = set(paths)
    for pair in state.store.renames(state.landed, state.head).items():
        if any(within(path, wanted) for path in pair):  # half a rename would lose the file, or double it
            wanted.update(pair)
    return [change for change in pending if within(change.path, wanted)]


def _has_moved_on(state: State, checkout: Checkout, max_untracked: float) -> bool:
    store = state.store
    repositories.share_objects(store, checkout)
    inventory = Inventory.of(checkout, max_untracked)
    with store.scratch_index(None, checkout.root) as git:
        repositories.start_index(git, inventory)
        repositories.update_index(git, inventory.files, "--info-only")
        return git.line("write-tree", "--missing-ok") != store.tree(state.landed)


async def _land(held: Hold, root: Path, edits: list[Edit], chosen: list[Change], *, whole: bool) -> None:
    state = held.state
    landed = state.head if whole else state.store.adopt(state.landed, chosen)
    landing = _Landing(edits, state.base, state.landed, os.fsencode(root))
    await in_thread(write_whole, _record(state, state.applies + 1), msgspec.msgpack.encode(landing))
    before = state.applies, state.landed, state.taken
    try:
        await in_thread(carry_out, root, edits)
        state.applies, state.landed, state.taken = state.applies + 1, landed, "applied" if whole else ""
        await held.save()
    except (AicodeError, OSError):
        state.applies, state.landed, state.taken = before
        await in_thread(_roll_back_unfinished, state, root)
        raise


def _roll_back_unfinished(state: State, here: Path) -> None:
    if (record := _record(state, state.applies + 1)).exists():
        landing = msgspec.msgpack.decode(record.read_bytes(), type=_Landing)
        root, edits = _root_of(landing, here), [edit.reverse() for edit in landing.edits]
        edited = set(obstacles(root, edits))
        carry_out(root, [edit for edit in edits if not within(edit.path, edited)])
        record.unlink()


def clear_workspace(state: State) -> str | None:
    """Returns where the agent's files that the change cannot carry are kept, if there are any."""
    state.workspace.keep(state.ignored, state.outside, state.shelf)
    state.workspace.remove()
    return str(state.shelf) if state.shelf.exists() else None


def _record(state: State, number: int) -> Path:
    return state.folder / f"apply-{number}.msgpack"


def _root_of(landing: _Landing, here: Path) -> Path:
    root = Path(os.fsdecode(landing.root))
    return root if root.is_dir() else here
