"""JUnit XML: the report that any check can name."""

from collections.abc import Mapping

from aicode.context.analysis.junit import Testcase
from aicode.context.analysis.junit import read_junit as read_junit
from aicode.engines.checks.runners.base import Runner, Selection
from aicode.engines.checks.runners.ids import Tests, numbered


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
