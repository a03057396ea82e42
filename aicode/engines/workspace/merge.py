"""Works out, file by file, how a change lands in a working tree as it is now. It writes nothing there."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, structs

from aicode.engines.workspace.edits import Edit, Entry, carry_out, obstacles, read
from aicode.engines.workspace.paths import lineage, within
from aicode.engines.workspace.repositories import update_index
from aicode.engines.workspace.store import Change, Store
from aicode.git import Git

_FOLDER = Entry("folder")


class Merge(Struct):
    edits: list[Edit]
    conflicts: list[str]


class _Conflict(Exception):
    pass


def merge(store: Store, base: str, result: str, changes: Sequence[Change], root: Path) -> Merge:
    with tempfile.TemporaryDirectory(dir=store.path) as folder:
        scratch = Path(folder)
        old = _entries(store, base, [change.path for change in changes if not change.added], scratch / "base")
        new = _entries(store, result, [change.path for change in changes if not change.deleted], scratch / "result")
        disk = {change.path: read(root, change.path) for change in changes}
        ours = {path: None if entry and entry.kind == "folder" else entry for path, entry in disk.items()}
        for name, former in store.renames(base, result).items():
            # The user's edits to a file follow it to its new name.
            if name in new and former in old and ours[former] and not ours[name]:
                old[name], ours[name] = old.pop(former), ours[former]
                ours[former] = None
        wanted, conflicts = {}, []
        for path in disk:
            try:
                wanted[path] = _merge_entry(old.get(path), ours[path], new.get(path), scratch)
            except _Conflict:
                conflicts.append(path)
    edits = _with_folders(root, disk, wanted)
    return Merge(edits, conflicts or obstacles(root, edits))


def rebase(store: Store, base: str, result: str, root: Path) -> str:
    """Carry as much of a change into `root` as merges cleanly. Returns the rest, as a patch."""
    changes, clashing = store.changes(base, result), set[str]()
    while (landing := merge(store, base, result, changes, root)).conflicts:
        stuck = set(landing.conflicts)
        stuck |= {step for path in stuck for step in lineage(path)}
        blocked = {change.path for change in changes if change.path in stuck or within(change.path, landing.conflicts)}
        clashing |= blocked or {change.path for change in changes}
        changes = [change for change in changes if change.path not in clashing]
    carry_out(root, landing.edits)
    rest = [change for change in store.changes(base, result) if change.path in clashing]
    return store.patch(base, store.adopt(base, rest)).decode(errors="replace")


def with_edits(store: Store, commit: str, edits: Sequence[Edit]) -> str:
    """A commit like `commit`, with the files as `edits` leave them."""
    files = [edit for edit in edits if not edit.is_of_folder]
    with store.scratch_index(commit) as git:
        carry_out(git.cwd, [Edit(edit.name, None, edit.after) for edit in files])
        update_index(git, [edit.path for edit in files])
        return store.commit(git.line("write-tree", "--missing-ok"), commit, "Amend")


def _entries(store: Store, commit: str, paths: list[str], folder: Path) -> dict[str, Entry]:
    store.export(commit, paths, folder)
    return {path: entry for path in paths if (entry := read(folder, path))}


def _merge_entry(base: Entry | None, ours: Entry | None, theirs: Entry | None, scratch: Path) -> Entry | None:
    if base and ours and base.kind == ours.kind == "file" and b"\0" not in base.data:
        # The checkout's line endings may differ from those that git stores, or from those it had at the start.
        base, theirs = _ended_like(ours, base, base), theirs and _ended_like(ours, base, theirs)
    if not (base and ours and theirs and base.kind == ours.kind == theirs.kind == "file"):
        if _alike(ours, theirs):
            return ours
        if _alike(ours, base):
            return theirs
        raise _Conflict
    mode = ours.mode
    if (base.mode ^ theirs.mode) & 0o100:
        mode = mode | (mode & 0o444) >> 2 if theirs.mode & 0o100 else mode & ~0o111
    return Entry("file", _merge_bytes(base.data, ours.data, theirs.data, scratch), mode)


def _alike(one: Entry | None, other: Entry | None) -> bool:
    return (one and (one.kind, one.data)) == (other and (other.kind, other.data))


def _ended_like(ours: Entry, base: Entry, entry: Entry) -> Entry:
    have, want = _line_ending(base.data), _line_ending(ours.data)
    if entry.kind != "file" or not have or not want or have == want or b"\0" in entry.data:
        return entry
    return structs.replace(entry, data=entry.data.replace(b"\r\n", b"\n").replace(b"\n", want))


def _line_ending(data: bytes) -> bytes | None:
    """None when there are no lines, or both kinds."""
    lines, windows = data.count(b"\n"), data.count(b"\r\n")
    return None if not lines or 0 < windows < lines else b"\r\n" if windows else b"\n"


def _merge_bytes(base: bytes, ours: bytes, theirs: bytes, scratch: Path) -> bytes:
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    sides = {"ours": ours, "ancestor": base, "theirs": theirs}
    for name, data in sides.items():
        (scratch / name).write_bytes(data)
    done = Git(scratch).attempt("merge-file", "-p", *sides)
    if done.returncode:
        raise _Conflict
    return done.stdout


def _with_folders(root: Path, disk: dict[str, Entry | None], wanted: dict[str, Entry | None]) -> list[Edit]:
    """Folders that come and go are edits too, so that an undo is exact."""
    before = dict(disk)
    after = {path: entry for path, entry in wanted.items() if entry or (disk[path] or _FOLDER).kind != "folder"}
    kept = {folder for path, entry in after.items() if entry for folder in list(lineage(path))[1:]}
    emptied = {folder for path in after if disk[path] for folder in list(lineage(path))[1:]} - kept
    for folder in kept | emptied:
        now = before.setdefault(folder, read(root, folder))
        if folder in kept and (not now or folder in after):
            after[folder] = _FOLDER
        elif folder in emptied:
            after.setdefault(folder, None)
    return [Edit(os.fsencode(path), before[path], entry) for path, entry in after.items() if entry != before[path]]
