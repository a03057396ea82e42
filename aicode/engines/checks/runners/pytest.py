"""pytest, read through its JUnit report."""

import os
import re
from collections.abc import Mapping
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

from aicode.engines.checks.runners import manifests
from aicode.engines.checks.runners.base import Runner, Selection
from aicode.engines.checks.runners.command import Command, join
from aicode.engines.checks.runners.ids import COVERAGE, Tests, merged, title
from aicode.engines.checks.runners.junit import read_junit

CONFIG_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
_FINISHED = (0, 1, 5)  # all passed, some failed, none collected
_STOPPED = re.compile(r"!+ (_pytest\.outcomes\.Exit|stopping after|Interrupted|KeyboardInterrupt)")
_KEYWORD_OPTION = re.compile(r"(?<![\w-])-[qsvx]*k")


class Pytest(Runner):
    sources = re.compile(r"\.py$")
    alarms: ClassVar = {COVERAGE: re.compile(r"FAIL Required test coverage|ERROR: Coverage failure")}
    _stopped = False

    @classmethod
    def accepts(cls, command: Command) -> bool:
        return not any(arg.endswith("no:junitxml") for arg in command.args)

    def can_select(self, selection: Selection, env: Mapping[str, str]) -> bool:
        """A later `-k` replaces an earlier one, so the user's must be where it can be taken over."""
        configs = [manifests.text(folder / name) for folder in self._rootdirs for name in CONFIG_FILES]
        words = [word for word in (*self.command.launcher, *self.command.args) if word != "-k"]
        in_sight = not any(map(_KEYWORD_OPTION.search, [*configs, *words, env.get("PYTEST_ADDOPTS", "")]))
        return in_sight and "$" not in self._own_keywords

    def prepare(self, selection: Selection | None, env: Mapping[str, str]) -> str:
        options = [
            f"--junitxml={self.report_file}",
            "--junit-prefix=",
            "--maxfail=0",
            "--continue-on-collection-errors",
        ]
        if selection:
            # Paths would add to the user's own, override testpaths and --ignore, and fail on what is gone.
            wanted = " or ".join(
                sorted({_term(file, name) for file, names in selection.items() for name in names or [""]})
            )
            options += ["-k", f"({self._own_keywords}) and ({wanted})" if self._own_keywords else wanted]
        return join(self.command.adding(*options))

    def read(self, line: str) -> str:
        self._stopped |= bool(_STOPPED.match(line))
        return super().read(line)

    def report(self, exit_code: int) -> Tests | None:
        if self._stopped or exit_code not in _FINISHED or (cases := read_junit(self.report_file)) is None:
            return None
        address = cache(self._address)
        return merged(
            (f"{address(case.classname)}::{case.name}" if case.classname else address(case.name), case.outcome)
            for case in cases
        )

    def _address(self, dotted: str) -> str:
        """`tests.test_a.TestB` as `tests/test_a.py::TestB`."""
        for folder in self._rootdirs:
            if found := _locate(folder, dotted.split(".")):
                return "::".join([self.relative(found[0]), *found[1]])
        return dotted

    @cached_property
    def _own_keywords(self) -> str:
        return dict(pairwise(self.command.args)).get("-k", "").strip()

    @cached_property
    def _rootdirs(self) -> list[Path]:
        """The folders that pytest may have taken for its rootdir, which its report does not name. Likeliest first."""
        given = [Path(os.path.normpath(self.cwd / arg.split("::")[0].rpartition("=")[2])) for arg in self.command.args]
        above = [folder for path in given if os.path.exists(path) for folder in (path, *path.parents)]  # noqa: PTH110
        configured = [folder for folder in above if any(manifests.is_file(folder / name) for name in CONFIG_FILES)]
        return list(dict.fromkeys([*configured, self.cwd, *self.cwd.parents, *above]))


def _term(file: str, name: str) -> str:
    """`-k` has no quoting, but matches parts of names: the harmless parts will do."""
    parts = re.findall(r"[\w.-]+", f"{Path(file).name} {title(f'::{name}')}")
    return " and ".join(part for part in parts if part not in ("and", "or", "not")) or "py"


def _locate(folder: Path, parts: list[str]) -> tuple[Path, list[str]] | None:
    """The file that the first parts name, and the rest. A dot may have been a slash or a dot."""
    for length in range(1, len(parts) + 1):
        path, rest = f"{folder}/{'.'.join(parts[:length])}", parts[length:]
        is_folder = os.path.isdir(path) and not path.endswith(("/", "."))  # noqa: PTH112
        if is_folder and (found := _locate(Path(path), rest)):
            return found
        for file in (Path(f"{path}.py"), Path(path)):
            if manifests.is_file(file):
                return file, rest
        if is_folder and not rest:
            return Path(path), rest
    return None
