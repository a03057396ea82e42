"""What every runner does. Used as it is, it runs a command unchanged and reports no tests."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from aicode.engines.checks.model import Check, Focus
from aicode.engines.checks.runners.command import Command
from aicode.engines.checks.runners.ids import COVERAGE, UNHANDLED, Tests
from aicode.engines.checks.runners.manifests import is_file

Selection = dict[str, list[str]]
"""The names wanted in each file or package. No names means all of it."""

# Beyond these a command line grows too long for the system, and selecting saves little.
_MOST_FILES = 200
_MOST_NAMES = 100


class Runner:
    """One run of one check."""

    sources: ClassVar[re.Pattern[str]]
    """Matches the paths of files that may hold this runner's tests."""
    alarms: ClassVar[dict[str, re.Pattern[str]]] = {}
    """Lines of output that announce a failure which the report leaves out, by the id to give it."""

    def __init__(self, check: Check, root: Path, scratch: Path, command: Command) -> None:
        self.check, self.command = check, command
        self.root, self.scratch = root.resolve(), scratch.resolve()
        self.cwd = self.root / check.cwd
        self.report_file = self.scratch / "report"
        self.raised: set[str] = set()

    @classmethod
    def accepts(cls, command: Command) -> bool:
        """False when the user's arguments rule out a report."""
        return True

    def can_select(self, selection: Selection, env: Mapping[str, str]) -> bool:
        """Whether it can narrow the user's own choice of tests to `selection`."""
        return True

    def prepare(self, selection: Selection | None, env: Mapping[str, str]) -> str:
        """The shell command to run."""
        return self.check.run

    def read(self, line: str) -> str:
        """Take note of a line of output, and return what people should see of it."""
        self.raised.update(test for test, alarm in self.alarms.items() if alarm.match(line))
        return line

    def report(self, exit_code: int) -> Tests | None:
        """None unless the runner got to the end of its tests."""
        return None

    def select(self, focus: Focus, env: Mapping[str, str]) -> Selection | None:
        """This check's share of the focus, or None when everything has to run."""
        if not self.command.runner or {COVERAGE, UNHANDLED} & set(focus.tests):
            return None
        whole = {file for file in focus.files if self.sources.search(file) and self._reaches(file)}
        selection: Selection = {file: [] for file in sorted(whole)}
        for test in focus.tests:
            file, _, name = test.partition("::")
            selection.setdefault(file, []).append(name)
            if not name or len(focus.tests) > _MOST_NAMES:
                whole.add(file)
        selection |= {file: [] for file in whole}
        return (
            selection if not selection or (len(selection) <= _MOST_FILES and self.can_select(selection, env)) else None
        )

    def relative(self, path: str | Path) -> str:
        """A path that the runner gave, as ids have it."""
        return os.path.relpath(self.cwd / path, self.root)

    def _reaches(self, file: str) -> bool:
        leaves_its_folder = any(".." in Path(arg.rpartition("=")[2]).parts for arg in self.command.all_args)
        return (leaves_its_folder or (self.root / file).is_relative_to(self.cwd)) and is_file(self.root / file)
