"""How large and how tangled the code is."""

from collections import Counter
from statistics import median_low
from typing import Annotated

from aicode.context.analysis.graphs import FUNCTIONS, NO_CODE, RUNS, complexity_of, file_of, graphed, lines_of
from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import Report, Severity
from aicode.context.analysis.secrets import masked
from aicode.context.code.languages import language_of, role_of
from aicode.context.exports.shape import Graph, Vertex
from aicode.text import counted, one_line

_TOP = 10


def code_complexity(
    project: Project, path: Scope = ".", threshold: Annotated[int, "Report functions above this complexity."] = 10
) -> Report:
    """Functions with many branches, the worst first.

    Complexity is cyclomatic: one, and one more for each branch. Tests are left out.
    """
    report = Report()
    files = graphed(project, path, report)
    functions = [each for each in project.whole.nodes if each.kind in FUNCTIONS and each.group in files]
    for function in sorted(functions, key=complexity_of, reverse=True):
        if (complexity := complexity_of(function)) > threshold:
            severity: Severity = "medium" if complexity > 2 * threshold else "low"
            lines = lines_of(function)
            message = f"{function.name} has complexity {complexity}, in {counted(len(lines), 'line')}."
            report.add(function.group, lines.start, "complex-function", severity, message)
    if values := [complexity_of(each) for each in functions]:
        report.facts = {"functions": len(values), "median": median_low(values), "highest": max(values)}
    return report.done(NO_CODE)


def code_summary(project: Project, path: Scope = ".") -> Report:
    """Size, languages and most used symbols; for one file, its outline."""
    report = Report()
    files = graphed(project, path, report, ("code", "test"))
    nodes = [each for each in project.whole.nodes if each.group in files]
    symbols = [each for each in nodes if each.kind in (*FUNCTIONS, "class", "test")]
    sizes = Counter({each.group: len(lines_of(each)) for each in nodes if each.kind == "file"})
    if files:
        report.facts = _sizes(sizes) | {"symbols": dict(Counter(each.kind for each in symbols).most_common())}
    if len(files) == 1:
        report.facts["outline"] = list(map(_outline, symbols))
    elif files:
        report.facts |= {
            "largest_files": dict(sizes.most_common(_TOP)),
            "most_used": _most_used(project.whole, symbols),
        }
    if files and project.scope(path) == ".":
        report.facts["frameworks"] = list(project.graph.stats().frameworks)
    return report.done(NO_CODE)


def _sizes(sizes: Counter[str]) -> dict[str, object]:
    of_tests = sum(size for file, size in sizes.items() if role_of(file) == "test")
    languages = dict(Counter(map(language_of, sizes)).most_common())
    return {"lines_of_code": sizes.total() - of_tests, "lines_of_tests": of_tests, "files": languages}


def _outline(symbol: Vertex) -> str:
    doc = one_line(masked(str(symbol.details.get("doc", ""))))
    return f"{lines_of(symbol).start} {symbol.kind} {masked(symbol.name)}" + f": {doc}" * bool(doc)


def _most_used(whole: Graph, symbols: list[Vertex]) -> dict[str, int]:
    """By the code proper: tests would put their own helpers on top."""
    code = {each.id for each in whole.nodes if each.kind == "file" and role_of(each.id) == "code"}
    ids = {each.id for each in symbols}
    uses = (edge for edge in whole.edges if edge.kind in RUNS and edge.target in ids)
    return dict(Counter(edge.target for edge in uses if file_of(edge.source) in code).most_common(_TOP))
