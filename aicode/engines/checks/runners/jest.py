"""Jest, and the JSON report that Vitest has taken from it."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import ClassVar

import msgspec

from aicode.engines.checks.model import TestOutcome
from aicode.engines.checks.runners import manifests
from aicode.engines.checks.runners.base import Runner, Selection
from aicode.engines.checks.runners.command import Command, join
from aicode.engines.checks.runners.ids import COVERAGE, JAVASCRIPT, NESTING, Case, Tests, numbered
from aicode.engines.checks.runners.probes import install

_OUTCOMES: dict[str, TestOutcome] = {"passed": "passed", "failed": "failed"}


class _Test(msgspec.Struct, rename="camel"):
    title: str
    status: str
    ancestor_titles: list[str] = []


class _File(msgspec.Struct, rename="camel"):
    name: str
    status: str
    assertion_results: list[_Test] = []


class _Report(msgspec.Struct, rename="camel"):
    test_results: list[_File]
    was_interrupted: bool = False


class JsonReporting(Runner):
    sources = JAVASCRIPT

    def report(self, exit_code: int) -> Tests | None:
        try:
            # Half a surrogate pair in a failure message is valid to JavaScript and to `json`, but not to msgspec.
            report = msgspec.convert(manifests.json_object(manifests.text(self.report_file)), _Report)
        except (msgspec.ValidationError, UnicodeError):
            return None
        return (
            None
            if report.was_interrupted
            else numbered(case for file in report.test_results for case in self._cases(file))
        )

    def _cases(self, file: _File) -> Iterator[Case]:
        path = self.relative(file.name)
        for test in file.assertion_results:
            name = NESTING.join([*filter(None, test.ancestor_titles), test.title])
            yield f"{path}::{name}", _OUTCOMES.get(test.status, "skipped")
        if file.status == "failed" and all(test.status != "failed" for test in file.assertion_results):
            yield path, "failed"


class Jest(JsonReporting):
    alarms: ClassVar = {COVERAGE: re.compile(r"Jest: .*[Cc]overage .*threshold")}

    @classmethod
    def accepts(cls, command: Command) -> bool:
        return not command.has("--outputFile", "--output-file", "--listTests")

    def can_select(self, selection: Selection, env: Mapping[str, str]) -> bool:
        return not self.command.has("--filter")

    def prepare(self, selection: Selection | None, env: Mapping[str, str]) -> str:
        options = ["--json", f"--outputFile={self.report_file}", "--bail=0", "--watch=false", "--watchAll=false"]
        if selection:
            # Patterns would add to the user's own, where a filter narrows them.
            (self.scratch / "request").write_text(json.dumps([str(self.root / file) for file in selection]))
            options.append(f"--filter={install('jest_filter.cjs', self.scratch)}")
        return join(self.command.adding(*options, "--passWithNoTests"), CI="true")
