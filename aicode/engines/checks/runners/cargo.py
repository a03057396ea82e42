"""`cargo test`, read from its text: stable Rust has no other report. Ids begin with the target's root file."""

import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from aicode.engines.checks.runners.base import Runner, Selection
from aicode.engines.checks.runners.command import Command, join
from aicode.engines.checks.runners.ids import Case, Tests, numbered

_VALUED = ("-p", "--package", "--exclude", "-F", "--features", "--test", "--bin", "--manifest-path", "--test-threads")
_QUIET = ("-q", "--quiet")
_TARGET = re.compile(r" +(?:Running .*\((?P<program>.+)\)|Doc-tests (?P<crate>\S+))$")
_TEST = re.compile(r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ignored)?")
_DOC_TEST = re.compile(r"(.+?) - (.*?) ?\(line (\d{1,9})\)")
_SUMMARY = re.compile(r"test result: \w+\. \d+ passed; (\d+) failed;")


class _Source(msgspec.Struct):
    src_path: str


class _Message(msgspec.Struct):
    reason: str
    target: _Source | None = None
    executable: str | None = None


class Cargo(Runner):
    sources = re.compile(r"\.rs$")

    @classmethod
    def accepts(cls, command: Command) -> bool:
        return not command.has("--no-run", "--message-format", "--format", "--list", "-v", "-vv", "--verbose")

    def can_select(self, selection: Selection, env: Mapping[str, str]) -> bool:
        """Only by name: macros and `#[path]` hide which tests a file holds. Filters add to the user's own."""
        by_name = all(names and not any("(doc)" in name for name in names) for names in selection.values())
        return by_name and not self.command.operands(_VALUED)

    def prepare(self, selection: Selection | None, env: Mapping[str, str]) -> str:
        self._programs: dict[str, str] = {}  # the root file of each test program
        self._cases: list[Case] = []
        self._target, self._cut_short, self._answered = "", False, False
        self._open: dict[str, bool] | None = None  # the running program's tests, and whether each is ignored
        self._listed: list[str] = []
        self._closing = self._target_failed = False
        own = [arg for arg in self.command.args if arg not in (*_QUIET, "--no-fail-fast")]
        if selection:
            own += ([] if "--" in own else ["--"]) + sorted({name for names in selection.values() for name in names})
        options = ["--no-fail-fast", "--message-format=json-render-diagnostics"]
        return join([*self.command.launcher, *options, *own], CARGO_TERM_QUIET="false", CARGO_TERM_VERBOSE="false")

    def read(self, line: str) -> str:
        if line.startswith('{"reason":'):
            return self._read_message(line)
        if target := _TARGET.match(line):
            self._cut_short |= self._open is not None
            self._target = target["crate"] or self._programs.get(Path(target["program"]).name, "")
            self._open, self._target_failed = None, False
        elif self._open is not None:
            self._read_test(line, self._open)
        elif re.match(r"running \d+ tests?$", line):
            self._open, self._closing, self._listed = {}, False, []
        elif re.match("error: (doc)?test failed", line) and not self._target_failed:  # a program with its own harness
            self._cases.append((self._target, "failed"))
        return line

    def report(self, exit_code: int) -> Tests | None:
        return numbered(self._cases) if self._answered and self._open is None and not self._cut_short else None

    def _read_message(self, line: str) -> str:
        try:
            message = msgspec.json.decode(line, type=_Message)
        except (msgspec.DecodeError, RecursionError):
            return line
        if message.executable and message.target:
            self._programs[Path(message.executable).name] = self.relative(message.target.src_path)
        return ""

    def _read_test(self, line: str, tests: dict[str, bool]) -> None:
        # What tests print can land between a name and its verdict, so failures are taken from the closing list.
        if not self._closing and (test := _TEST.match(line)):
            tests[test[1]] = bool(test[2])
        elif line in ("failures:\n", "successes:\n"):
            self._closing, self._listed = True, []
        elif line.startswith("    ") and len(self._listed) < 100_000:
            self._listed.append(line.strip()[:1000])
        elif summary := _SUMMARY.match(line):
            failed = set() if summary[1] == "0" else set(self._listed)
            self._cut_short |= str(len(failed)) != summary[1]
            for name in sorted(tests.keys() | failed, key=_source_order):
                self._cases.append(
                    (self._id(name), "failed" if name in failed else "skipped" if tests[name] else "passed")
                )
            self._target_failed |= bool(failed)
            self._open, self._answered = None, True

    def _id(self, name: str) -> str:
        doc = _DOC_TEST.match(name)
        return f"{self.relative(doc[1])}::{doc[2]} (doc)" if doc else f"{self._target}::{name}"


def _source_order(name: str) -> tuple[int, str]:
    doc = _DOC_TEST.match(name)
    return int(doc[3]) if doc else 0, name
