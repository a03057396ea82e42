"""Lists the files that belong in the graph. It needs no git, and follows no link."""

import os
import time
from functools import cached_property
from pathlib import Path

from aicode.context.code.ignore import Rules, rules_for
from aicode.context.code.languages import language_of
from aicode.text import visible

Stamp = tuple[int, int, int]
"""Size, and the times of the last change to the content and to the inode."""

_Chain = list[tuple[int, Rules, bool]]
"""Nearest first: where in a path the rules begin to apply, and whether they are git's."""

OWN_IGNORE_FILES = (".graphifyignore", ".aicodeignore")
_IGNORE_FILES = (".gitignore", *OWN_IGNORE_FILES)
_NEVER = {".git", ".hg", ".svn", "node_modules", "__pycache__", ".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
_EVERYTHING = Rules("*")
_SECOND = 1_000_000_000


class Listing:
    def __init__(self, root: Path, *, reusable: bool = False) -> None:
        self.files: dict[str, Stamp] = {}
        self.skipped: dict[str, str] = {}
        self._root, self._started = f"{root}/", time.time_ns()
        self._consulted: dict[str, int] | None = {} if reusable else None
        queue = [("", self._rules("", [".git/info/exclude"], is_gits=True))]
        while queue:
            folder, rules = queue.pop()
            self._consult(folder or ".")
            try:
                with os.scandir(self._root + folder) as found:
                    entries = {entry.name: entry for entry in found}
            except OSError as error:
                self.skipped[visible(folder)] = f"unreadable: {error.strerror}"
                continue
            if folder and "pyvenv.cfg" in entries:
                continue
            if not entries.keys().isdisjoint(_IGNORE_FILES):
                own = self._rules(folder, [name for name in OWN_IGNORE_FILES if name in entries], is_gits=False)
                rules = own + self._rules(folder, [".gitignore"], is_gits=True) + rules
            for name, entry in entries.items():
                if entry.is_dir(follow_symlinks=False):
                    if name not in _NEVER and (inside := rules and self._admit(rules, folder, name + "/")) is not None:
                        queue.append((f"{folder}{name}/", inside))
                elif language_of(name) and (not rules or self._admit(rules, folder, name)):
                    self._add(folder + name, entry)

    def still_holds(self) -> bool:
        """One `stat` of all that it rests on costs far less than listing again. Any change moves an inode's time."""
        paths, times = self._watched
        return bool(paths) and list(map(_changed_at, paths)) == times

    @cached_property
    def _watched(self) -> tuple[list[bytes], list[int]]:
        times = {path: stamp[2] for path, stamp in self.files.items()} | (self._consulted or {})
        if not self._consulted or not all(is_settled(each, self._started) for each in times.values()):
            return [], []
        return [os.fsencode(os.path.join(self._root, path)) for path in times], list(times.values())  # noqa: PTH118

    def _consult(self, path: str) -> None:
        if self._consulted is not None:
            self._consulted[path] = _changed_at(os.path.join(self._root, path))  # noqa: PTH118

    def _admit(self, rules: _Chain, folder: str, name: str) -> _Chain | None:
        """None if it is ignored, or else the rules for what is in it. Git's have no say over what git tracks."""
        inside = rules
        for start, each, is_gits in rules:
            if (ignores := each.ignores(folder[start:] + name, name)) is False:
                break
            if ignores:
                if not is_gits or folder + name not in self._tracked:
                    return None
                inside = rules if rules[0][1] is _EVERYTHING else [(0, _EVERYTHING, True), *rules]
        return inside

    @cached_property
    def _tracked(self) -> set[str]:
        """Files, and their folders with a last slash."""
        root = Path(self._root)
        if not (marker := next((each / ".git" for each in (root, *root.parents) if (each / ".git").exists()), None)):
            return set()
        from aicode.context.code.query.history import index_of, tracked

        self._consult(index_of(marker))
        return tracked(root)

    def _add(self, path: str, entry: os.DirEntry[str]) -> None:
        if not path.isprintable() and visible(path) != path:
            self.skipped[visible(path)] = "its name is not text"
        elif not entry.is_file(follow_symlinks=False):
            self.skipped[path] = "not a regular file"
        else:
            try:
                status = entry.stat(follow_symlinks=False)
                self.files[path] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            except OSError as error:
                self.skipped[path] = f"unreadable: {error.strerror}"

    def _rules(self, folder: str, names: list[str], *, is_gits: bool) -> _Chain:
        texts = []
        for name in names:
            self._consult(folder + name)
            path = Path(self._root + folder + name)
            try:
                texts += [path.read_text("utf-8-sig", "replace")] if path.is_file() else []
            except OSError as error:
                self.skipped[visible(folder + name)] = f"unreadable: {error.strerror}"
        return [(len(folder), rules_for("\n".join(texts)), is_gits)] if texts else []


def _changed_at(path: str | bytes) -> int:
    try:
        return os.stat(path).st_ctime_ns  # noqa: PTH116
    except OSError:
        return 0


def is_settled(ctime: int, now: int) -> bool:
    """What was just written could change again within its clock's tick, and keep its times."""
    return abs(now - ctime) >= (2 * _SECOND if ctime % _SECOND == 0 else _SECOND // 50)
