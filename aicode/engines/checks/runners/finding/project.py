"""A repository's list of files, as detection needs it."""

import re
from collections.abc import Container, Sequence
from pathlib import Path

from aicode.engines.checks.runners import manifests

_FOREIGN = re.compile(
    r"(?:^|/)(?:\.[^/]+|_*fixtures?_*|examples?|samples?|demos?|docs?|vendor(?:ed)?|_vendor|third[_-]?party|test[_-]?data"
    r"|node_modules|site-packages|venv|templates?|fuzz|[^/]*\{\{[^/]*)/"
)
_IN_TESTS = re.compile(r"(?:^|/)(?:tests?|testing|__tests__)/")


def lineage(folder: str) -> list[str]:
    """The folder and those above it, nearest first. The top is ""."""
    return [folder, *lineage(folder.rpartition("/")[0])] if folder else [""]


def nearest(folder: str, among: Container[str]) -> str | None:
    return next((above for above in lineage(folder) if above in among), None)


def within(folder: str, outer: str) -> str:
    """The path of `folder` from `outer`."""
    return folder.removeprefix(outer).removeprefix("/")


class Project:
    def __init__(self, root: Path, files: Sequence[str]) -> None:
        self.root = root
        self._folders: dict[str, list[str]] = {}
        for path in files:
            folder, _, name = path.rpartition("/")
            self._folders.setdefault(name, []).append(folder)

    def holding(self, *names: str) -> set[str]:
        """Every folder with a file of one of these names."""
        return {folder for name in names for folder in self._folders.get(name, ())}

    def packages(self, *names: str) -> list[str]:
        """Like `holding`, less what is only test data or someone else's. Outer folders come first."""
        own = (folder for folder in self.holding(*names) if not _FOREIGN.search(f"{folder}/"))
        return sorted(folder for folder in own if not _IN_TESTS.search(f"{folder}/"))

    def named(self, pattern: re.Pattern[str]) -> list[tuple[str, str]]:
        """The project's own files whose names match, as folder and name."""
        names = list(filter(pattern.fullmatch, self._folders))
        own = {folder for folder in self.holding(*names) if not _FOREIGN.search(f"{folder}/")}
        return sorted((folder, name) for name in names for folder in self._folders[name] if folder in own)

    def text(self, folder: str, name: str) -> str:
        return manifests.text(self.root / folder / name)
