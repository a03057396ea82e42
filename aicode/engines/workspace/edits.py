"""Changes files on disk from one known state to another. The same edits, turned around, are the undo."""

import errno
import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import Literal
from unicodedata import normalize

from msgspec import Struct

from aicode.engines.workspace.paths import lineage
from aicode.errors import AicodeError

_PARTIAL = ".aicode-partial"


class Entry(Struct, frozen=True):
    kind: Literal["file", "link", "folder", "other"]
    data: bytes = b""
    mode: int = 0


class Edit(Struct, frozen=True):
    name: bytes
    """The path, as bytes because it need not be UTF-8."""
    before: Entry | None
    after: Entry | None

    @property
    def path(self) -> str:
        return os.fsdecode(self.name)

    @property
    def is_of_folder(self) -> bool:
        return all(entry.kind == "folder" for entry in (self.before, self.after) if entry)

    def reverse(self) -> "Edit":
        return Edit(self.name, self.after, self.before)


def read(root: Path, path: str) -> Entry | None:
    """What is at `path`. Nothing is, when a link or a file stands in the way."""
    try:
        if not all(stat.S_ISDIR((root / folder).lstat().st_mode) for folder in list(lineage(path))[:0:-1]):
            return None
        mode = (root / path).lstat().st_mode
    except FileNotFoundError:
        return None
    if _is_other_case(root / path):
        return None
    if stat.S_ISLNK(mode):
        return Entry("link", os.readlink(os.fsencode(root / path)))  # noqa: PTH115  Path would tidy the target
    if stat.S_ISREG(mode):
        return Entry("file", (root / path).read_bytes(), stat.S_IMODE(mode))
    return Entry("folder" if stat.S_ISDIR(mode) else "other", mode=stat.S_IMODE(mode))


def obstacles(root: Path, edits: Sequence[Edit]) -> list[str]:
    """The paths where carrying out `edits` would overwrite something that they do not know of."""
    by_path = {edit.path: edit for edit in edits}
    found = []
    for edit in edits:
        now = read(root, edit.path)
        # Nothing at all is a state on the way from one kind of entry to another.
        midway = now is None and edit.before and edit.after and edit.before.kind != edit.after.kind
        if not (_same(now, edit.before) or _same(now, edit.after) or midway or (edit.is_of_folder and not edit.after)):
            found.append(edit.path)
        elif edit.after and edit.after.kind != "folder" and now and now.kind == "folder":
            inside = (str(path.relative_to(root)) for path in (root / edit.path).rglob("*"))
            found += [path for path in inside if path not in by_path and not path.endswith(_PARTIAL)]
        elif edit.after:
            above = (folder for folder in list(lineage(edit.path))[1:] if folder not in by_path)
            found += [folder for folder in above if (entry := read(root, folder)) and entry.kind != "folder"]
    return sorted(set(found))


def carry_out(root: Path, edits: Sequence[Edit]) -> None:
    """Removals first, then each write by rename. Edits that are already in place are passed over."""
    ordered = sorted(edits, key=lambda edit: edit.name)
    for edit in reversed(ordered):
        place = root / edit.path
        if read(root, str(Path(edit.path).with_name(_PARTIAL))):
            place.with_name(_PARTIAL).unlink()
        if edit.before and not (edit.after and edit.after.kind == edit.before.kind):
            _remove(root, edit)
    for edit in ordered:
        if edit.after and not _same(now := read(root, edit.path), edit.after):
            if now != edit.before and os.path.lexists(root / edit.path):
                raise AicodeError(f"{edit.path} changed just now. Try again.")
            _write(root / edit.path, edit.after)


def _is_other_case(place: Path) -> bool:
    """Where the file system ignores case, `a.py` answers to `A.py` too, and a rename would look done."""
    other = place.with_name(place.name.swapcase())
    if other == place or not os.path.lexists(other):
        return False
    return normalize("NFC", place.name) not in {normalize("NFC", path.name) for path in place.parent.iterdir()}


def _same(one: Entry | None, other: Entry | None) -> bool:
    return one == other or bool(one and other and one.kind == other.kind == "folder")


def _remove(root: Path, edit: Edit) -> None:
    now = read(root, edit.path)
    if now and _same(now, edit.before):
        try:
            (root / edit.path).rmdir() if now.kind == "folder" else (root / edit.path).unlink()
        except OSError as error:
            if edit.after or error.errno != errno.ENOTEMPTY:  # a folder that has gained files stays
                raise


def _write(place: Path, entry: Entry) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    if entry.kind == "folder":
        place.mkdir()
        if entry.mode:
            place.chmod(entry.mode)
        return
    partial = place.with_name(_PARTIAL)
    try:
        if entry.kind == "link":
            partial.symlink_to(os.fsdecode(entry.data))
        else:
            with partial.open("xb") as file:
                os.fchmod(file.fileno(), entry.mode)
                file.write(entry.data)
        partial.replace(place)
    finally:
        partial.unlink(missing_ok=True)
