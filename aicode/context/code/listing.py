"""Lists the files that belong in the graph. It needs no git, and follows no link."""

import os
from pathlib import Path

from aicode.context.code.ignore import Rules, rules_for
from aicode.context.code.languages import language_of
from aicode.text import visible

Stamp = tuple[int, int, int]
"""Size, and the times of the last change to the content and to the inode."""

OWN_IGNORE_FILES = (".graphifyignore", ".aicodeignore")
_IGNORE_FILES = (".gitignore", *OWN_IGNORE_FILES)
_NEVER = {".git", ".hg", ".svn", "node_modules", "__pycache__", ".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache"}


class Listing:
    def __init__(self, root: Path) -> None:
        self.files: dict[str, Stamp] = {}
        self.skipped: dict[str, str] = {}
        self._root = f"{root}/"
        queue = [("", self._rules("", [".git/info/exclude"]))]
        while queue:
            folder, rules = queue.pop()
            try:
                with os.scandir(self._root + folder) as found:
                    entries = {entry.name: entry for entry in found}
            except OSError as error:
                self.skipped[visible(folder)] = f"unreadable: {error.strerror}"
                continue
            if folder and "pyvenv.cfg" in entries:
                continue
            if not entries.keys().isdisjoint(_IGNORE_FILES):
                rules = self._rules(folder, [name for name in _IGNORE_FILES if name in entries]) + rules
            for name, entry in entries.items():
                if entry.is_dir(follow_symlinks=False):
                    if name not in _NEVER and not (rules and _ignored(rules, folder, name + "/")):
                        queue.append((f"{folder}{name}/", rules))
                elif language_of(name) and not (rules and _ignored(rules, folder, name)):
                    self._add(folder + name, entry)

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

    def _rules(self, folder: str, names: list[str]) -> list[tuple[int, Rules]]:
        texts = []
        for name in names:
            path = Path(self._root + folder + name)
            try:
                texts += [path.read_text("utf-8-sig", "replace")] if path.is_file() else []
            except OSError as error:
                self.skipped[visible(folder + name)] = f"unreadable: {error.strerror}"
        return [(len(folder), rules_for("\n".join(texts)))] if texts else []


def _ignored(rules: list[tuple[int, Rules]], folder: str, name: str) -> bool:
    for start, each in rules:
        if (verdict := each.ignores(folder[start:] + name, name)) is not None:
            return verdict
    return False
