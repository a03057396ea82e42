"""Which functions a coverage report says the tests missed."""

from collections import defaultdict
from itertools import groupby
from typing import Annotated

from aicode.context.analysis.graphs import FUNCTIONS, lines_of
from aicode.context.analysis.project import Project
from aicode.context.analysis.report import Report
from aicode.context.analysis.syntax import is_test
from aicode.context.analysis.testing.coverage_formats import Coverage, read_coverage
from aicode.context.analysis.testing.reports import Sources, reports_in
from aicode.text import listed

_USUAL = (
    *(
        "coverage.xml",
        "coverage.json",
        "coverage.lcov",
        "cover*.out",
        "lcov.info",
        "cobertura.xml",
        "coverage/lcov.info",
    ),
    *("coverage/cobertura-coverage.xml", "target/site/jacoco/jacoco.xml", "build/reports/jacoco/test/*.xml"),
)


def test_coverage_analysis(
    project: Project,
    path: Annotated[str, "A coverage report, or a folder to look in."] = ".",
    minimum: Annotated[int, "The percentage of lines that should run."] = 80,
) -> Report:
    """The functions and lines that a coverage report says were not run.

    It reads Cobertura, JaCoCo, LCOV, coverage.py's JSON and Go's profiles. No test is run: write a report first, as
    with `coverage xml`. A file that changed after the report counts as not looked at.
    """
    report, sources = Report(), Sources(project)
    coverage: Coverage = defaultdict(dict)
    for name in reports_in(project, path, _USUAL):
        with report.looking(name):
            for reported, lines in read_coverage(project.text(name, 200_000_000)).items():
                file = sources.find(reported, name)
                if not file:
                    report.skip(reported, f"it is in {name}, but is not one file of the project")
                elif (project.root / file).lstat().st_mtime > (project.root / name).stat().st_mtime:
                    report.skip(file, f"it changed after {name} was written")
                elif not is_test(file):
                    coverage[file] |= {line: ran or coverage[file].get(line, False) for line, ran in lines.items()}
    if outcomes := [ran for lines in coverage.values() for ran in lines.values()]:
        percent = 1000 * sum(outcomes) // len(outcomes) / 10
        report.facts = {"lines": len(outcomes), "lines_run": sum(outcomes), "percent": percent}
        if percent < minimum:
            report.add(".", 0, "low-coverage", "medium", f"{percent}% of lines ran, which is under {minimum}%.")
        report.looked_at += coverage
        _add_functions(project, coverage, minimum, report)
    elif report.looked_at:
        report.skip(report.looked_at.pop(), "it covers none of the project's code as that is now")
    return report.done("There is no coverage report in the usual places. Write one, or name it.")


def _add_functions(project: Project, coverage: Coverage, minimum: int, report: Report) -> None:
    gaps = []
    for function in project.whole.nodes:
        if function.kind in FUNCTIONS and (lines := coverage.get(function.group)):
            body = [line for line in lines_of(function)[1:] if line in lines]  # its first line runs on import
            missed = [line for line in body if not lines[line]]
            if 100 * (len(body) - len(missed)) < minimum * len(body):
                gaps.append((function, body, missed))
    for function, body, missed in sorted(gaps, key=lambda gap: -len(gap[2])):
        runs = (list(run) for ran, run in groupby(body, coverage[function.group].get) if not ran)
        places = listed([f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs], 8)
        rule = "function-not-run" if missed == body else "function-partly-run"
        message = f"{function.name}: {len(missed)} of {len(body)} lines did not run ({places})."
        report.add(function.group, missed[0], rule, "low", message)
