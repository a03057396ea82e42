"""How large and how tangled the code is."""

from collections import Counter
from statistics import median_low
from typing import Annotated

from aicode.context.analysis.graphs import FUNCTIONS, NO_CODE, complexity_of, graphed, lines_of
from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import Report, Severity
from aicode.context.analysis.secrets import masked
from aicode.context.code.languages import language_of, role_of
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
    functions = [each for each in project.graph.whole().nodes if each.kind in FUNCTIONS and each.group in files]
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
    if not files:
        return report.done(NO_CODE)
    whole = project.graph.whole()
    nodes = {each.id: each for each in whole.nodes if each.group in files}
    sizes = Counter({each.group: len(lines_of(each)) for each in nodes.values() if each.kind == "file"})
    symbols = [each for each in nodes.values() if each.kind in (*FUNCTIONS, "class", "test")]
    report.facts = {
        "lines_of_code": sum(size for file, size in sizes.items() if role_of(file) == "code"),
        "lines_of_tests": sum(size for file, size in sizes.items() if role_of(file) == "test"),
        "files": dict(Counter(map(language_of, sorted(files))).most_common()),
        "symbols": dict(Counter(each.kind for each in symbols).most_common()),
    }
    if len(files) == 1:
        docs = (one_line(masked(str(each.details.get("doc", "")))) for each in symbols)
        outline = (f"{lines_of(each).start} {each.kind} {masked(each.name)}" for each in symbols)
        report.facts["outline"] = [f"{head}: {doc}" if doc else head for head, doc in zip(outline, docs, strict=True)]
        return report.done(NO_CODE)
    code = {each.id for each in whole.nodes if each.kind == "file" and role_of(each.id) == "code"}
    uses = (edge for edge in whole.edges if edge.kind in ("calls", "inherits", "decorated_by") and edge.target in nodes)
    used = Counter(edge.target for edge in uses if edge.source.partition("::")[0] in code)
    report.facts |= {"largest_files": dict(sizes.most_common(_TOP)), "most_used": dict(used.most_common(_TOP))}
    if project.scope(path) == ".":
        report.facts["frameworks"] = list(project.graph.stats().frameworks)
    return report.done(NO_CODE)
