"""Writes entries into another tool's folders. It replaces or removes only what an earlier export wrote."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from aicode.context.library import contents, places
from aicode.context.library.contents import Files
from aicode.context.library.dialects import DIALECTS
from aicode.context.library.entry import Entry
from aicode.context.library.ledger import Ledger
from aicode.errors import UsageError


@dataclass
class Exported:
    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """The user's own files, where an entry would have gone."""


def export(entries: Sequence[Entry], tool: str, root: Path | None, *, prune: bool) -> Exported:
    """Into a project, or with no `root` for the user. `prune` removes the files of entries that are not given."""
    dialect, done = DIALECTS[tool], Exported()
    folders = dialect.folders(root)
    for folder in folders.values():
        if root and not places.within(root, folder):
            raise UsageError(f"{folder} leads out of the repository, so nothing was written. Try --user.")
    at_home = [entry for entry in entries if any(map(entry.path.is_relative_to, folders.values()))]
    done.kept += [str(entry.path) for entry in at_home]
    rendered = [dialect.render(entry) for entry in entries if entry not in at_home]
    for kind, folder in folders.items():
        ledger, wanted = Ledger(folder), [files for each, files in rendered if each == kind]
        try:
            for files in wanted:
                _write(ledger, files, done)
            if prune:
                _prune(ledger, {name for files in wanted for name in files}, done)
        finally:
            if folder.is_dir():
                ledger.save()
    return done


def _write(ledger: Ledger, files: Files, done: Exported) -> None:
    """All of an entry or none, so that nothing is mixed into a skill of the user's."""
    paths = {name: ledger.folder / name for name in files}
    if own := [path for path in paths.values() if _is_users(ledger, path)]:
        done.kept.append(str(own[0]))
        return
    for name, path in paths.items():
        if path.exists() and contents.read(path) == files[name]:
            done.unchanged.append(str(path))
        else:
            path.unlink(missing_ok=True)
            contents.create(path, files[name])
            ledger.note(name, files[name].data)
            done.written.append(str(path))


def _is_users(ledger: Ledger, path: Path) -> bool:
    between = [parent for parent in path.parents if ledger.folder in parent.parents]
    if any(parent.is_symlink() or parent.is_file() for parent in between):
        return True
    alike = [each for each in path.parent.glob("*") if each.name.lower() == path.name.lower()]
    return any(os.path.lexists(each) and not ledger.owns(each) for each in {path, *alike})


def _prune(ledger: Ledger, wanted: set[str], done: Exported) -> None:
    stale = sorted(ledger.digests.keys() - wanted)
    edited = {Path(name).parts[:1] for name in stale if _is_edited(ledger, ledger.folder / name)}
    edited |= {
        Path(path).relative_to(ledger.folder).parts[:1] for path in done.kept if ledger.folder in Path(path).parents
    }
    for name in [name for name in stale if Path(name).parts[:1] not in edited]:  # an edited skill keeps its scripts
        if ledger.owns(path := ledger.folder / name):
            path.unlink()
            done.removed.append(str(path))
            with suppress(OSError):
                for parent in path.parents[: len(Path(name).parts) - 1]:
                    parent.rmdir()
        del ledger.digests[name]


def _is_edited(ledger: Ledger, path: Path) -> bool:
    return os.path.lexists(path) and not ledger.owns(path)
