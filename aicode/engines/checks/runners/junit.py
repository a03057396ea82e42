"""JUnit XML: the report that any check can name."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from aicode.engines.checks.model import TestOutcome
from aicode.engines.checks.runners.base import Runner, Selection
from aicode.engines.checks.runners.ids import Tests, numbered


class Testcase(NamedTuple):
    file: str
    classname: str
    name: str
    outcome: TestOutcome


def read_junit(path: Path) -> list[Testcase] | None:
    from xml.etree import ElementTree  # not worth its import time to a front end that only recognises commands

    cases, suites = [], [""]
    try:
        for event, element in ElementTree.iterparse(path, ("start", "end")):
            if element.tag == "testsuite" and event == "start":
                suites.append(element.get("name", ""))
            elif element.tag == "testsuite":
                suites.pop()
            elif element.tag == "testcase" and event == "end":
                tags = {part.tag for part in element}
                outcome: TestOutcome = (
                    "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"
                )
                classname = element.get("classname", suites[-1])
                cases.append(Testcase(element.get("file", ""), classname, element.get("name", ""), outcome))
                element.clear()
    except (OSError, ValueError, LookupError, ElementTree.ParseError):
        return None
    return cases


class JUnit(Runner):
    def prepare(self, selection: Selection | None, env: Mapping[str, str]) -> str:
        self.report_file = self.cwd / (self.check.junit or "")
        self._stale = self._stamp()
        return self.check.run

    def report(self, exit_code: int) -> Tests | None:
        if self._stamp() == self._stale or (cases := read_junit(self.report_file)) is None:
            return None
        return numbered((self._id(case), case.outcome) for case in cases)

    def _id(self, case: Testcase) -> str:
        file = case.file and self.relative(case.file)
        return "::".join(filter(None, [file, case.classname, case.name]))

    def _stamp(self) -> tuple[int, int] | None:
        try:
            status = self.report_file.stat()
        except OSError:
            return None
        return status.st_ino, status.st_ctime_ns
