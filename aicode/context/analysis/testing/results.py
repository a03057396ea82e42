"""What a test run's report says."""

import re
from collections import Counter
from typing import Annotated

from aicode.context.analysis.junit import Testcase, read_junit
from aicode.context.analysis.project import Project, inside
from aicode.context.analysis.report import CannotLook, Report
from aicode.context.analysis.secrets import masked
from aicode.context.analysis.syntax import is_test
from aicode.context.analysis.testing.reports import Sources, reports_in
from aicode.text import one_line

_USUAL = (
    *("*junit*.xml", "report.xml", "*results.xml", "TEST-*.xml", "reports/*junit*.xml", "test-re[sp]*/**/*.xml"),
    *("target/surefire-reports/TEST-*.xml", "target/nextest/*/junit.xml", "build/test-results/**/*.xml"),
)


def parse_tests(project: Project, path: Annotated[str, "A JUnit XML report, or a folder to look in."] = ".") -> Report:
    """The failures, totals and slowest tests in JUnit XML reports.

    No test is run: write a report first, as with `pytest --junitxml=junit.xml`.
    """
    report, sources, everything = Report(), Sources(project), list[Testcase]()
    for file in reports_in(project, path, _USUAL):
        with report.looking(file):
            project.bytes(file, 200_000_000)  # says why, if it cannot be read
            if not (cases := read_junit(inside(project.root, file))):
                raise CannotLook("not well-formed XML" if cases is None else "it has no JUnit test case")
            everything += cases
            for case in (each for each in cases if each.outcome == "failed"):
                reason = case.message or case.trace.strip().partition("\n")[0] or "failed"
                report.add(*_place(case, sources, file), "test-failed", "high", f"{_name(case)}: {reason}")
    if everything:
        outcomes = Counter(case.outcome for case in everything)
        slowest = sorted(everything, key=_seconds, reverse=True)[:5]
        report.facts = {outcome: outcomes[outcome] for outcome in ("passed", "failed", "skipped")}
        report.facts["slowest_seconds"] = {_name(case): _seconds(case) for case in slowest if _seconds(case)}
    return report.done("There is no JUnit XML report in the usual places. Write one, or name it.")


def _name(case: Testcase) -> str:
    return one_line(masked(".".join(filter(None, [case.classname, case.name]))), 200)


def _seconds(case: Testcase) -> float:
    return float(case.seconds) if re.fullmatch(r"\d{1,9}(\.\d+)?", case.seconds) else 0


def _place(case: Testcase, sources: Sources, report: str) -> tuple[str, int]:
    """The line of the test that the trace names, or else the nearest thing to it."""
    frames = re.findall(r"""(?<![^\s"'():])([^\s"'():]{1,300}\.\w{1,4})(?::|", line )(\d{1,9})""", case.trace[:20_000])
    places = [(file, int(line)) for name, line in frames if (file := sources.find(name, report))]
    fallback = sources.find(case.file or case.classname, report) or report, 0
    return min(places, key=lambda place: not is_test(place[0]), default=fallback)
