"""`go test`, read from its JSON stream. Ids begin with the package's import path."""

import re
from collections.abc import Mapping

import msgspec

from aicode.engines.checks.model import TestOutcome
from aicode.engines.checks.runners import manifests
from aicode.engines.checks.runners.base import Runner, Selection
from aicode.engines.checks.runners.command import Command, join
from aicode.engines.checks.runners.ids import Tests
from aicode.text import plain

_OUTCOMES: dict[str, TestOutcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_MOST_FUNCTIONS = 500  # in one command line
_NOT_BUILT = re.compile(r"FAIL\s+(\S+) \[(?:build|setup) failed\]")
_TEST_FUNCTION = re.compile(r"^func ((?:Test|Example|Fuzz)\w*)\(", re.MULTILINE)
_SUITE_METHOD = re.compile(r"^func \(.*\) Test", re.MULTILINE)


class _Event(msgspec.Struct, rename="pascal"):
    action: str
    package: str = ""
    test: str = ""
    output: str = ""


class Go(Runner):
    sources = re.compile(r"_test\.go$")

    @classmethod
    def accepts(cls, command: Command) -> bool:
        return not command.has("-C", "-c", "-list", "-bench", "-fuzz")

    def can_select(self, selection: Selection, env: Mapping[str, str]) -> bool:
        has_own = self.command.has("-run", "--run", "-test.run") or "-run" in env.get("GOFLAGS", "")
        functions = [self._functions(*part) for part in selection.items()]
        return not has_own and all(functions) and sum(map(len, functions)) <= _MOST_FUNCTIONS

    def prepare(self, selection: Selection | None, env: Mapping[str, str]) -> str:
        self._tests: Tests = {}
        self._unfinished: set[str] = set()  # packages that have begun a test and not reached their last line
        self._explained: set[str] = set()  # packages with a failed test
        self._answered = False
        options = ["-json", "-failfast=false", "-count=1"]
        if selection:
            functions = {name for part in selection.items() for name in self._functions(*part)}
            options.append(f"-run=^({'|'.join(map(re.escape, sorted(functions)))})$")
        own = [arg for arg in self.command.args if not re.match("--?failfast", arg)]
        return join([*self.command.launcher, *options, *own])

    def read(self, line: str) -> str:
        try:
            event = msgspec.json.decode(line, type=_Event)
        except (msgspec.DecodeError, RecursionError):
            event = _Event("output", output=line)
        if not_built := not event.test and _NOT_BUILT.match(event.output):
            self._tests[not_built[1]] = "failed"
        elif event.action == "run":
            self._unfinished.add(event.package)
        elif event.output in ("PASS\n", "FAIL\n") and not event.test:
            self._unfinished.discard(event.package)
        elif outcome := _OUTCOMES.get(event.action):
            self._record(event, outcome)
        return "" if event.output.startswith("=== ") else plain(event.output)

    def report(self, exit_code: int) -> Tests | None:
        return self._tests if (self._answered or self._tests) and not self._unfinished else None

    def _record(self, event: _Event, outcome: TestOutcome) -> None:
        self._answered = True
        test = f"{event.package}::{event.test}"
        if event.test and self._tests.get(test) != "failed":  # -count runs it several times
            self._tests[test] = outcome
        if outcome == "failed":
            if not event.test and event.package not in self._explained:
                self._tests[event.package] = "failed"
            self._explained.add(event.package)

    def _functions(self, file: str, names: list[str]) -> list[str]:
        """Empty when they cannot be named: for a whole package, or tests that run from another file's function."""
        if names:
            return [name.partition("/")[0] for name in names]
        source = manifests.text(self.root / file)
        functions = _TEST_FUNCTION.findall(source)
        return [] if _SUITE_METHOD.search(source) or "TestMain" in functions else functions
