"""Functions that no test reaches."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import groupby
from typing import Annotated

from aicode.context.analysis.graphs import FUNCTIONS, NO_CODE, complexity_of, graphed, lines_of
from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import CannotLook, Report
from aicode.context.code.languages import role_of
from aicode.context.exports.shape import Graph
from aicode.text import counted

_USES = ("calls", "references", "inherits", "decorated_by")


def suggest_tests(
    project: Project, path: Scope = ".", min_complexity: Annotated[int, "Leave out simpler functions."] = 3
) -> Report:
    """Functions that no test reaches, the most branched and most called first.

    It follows the code graph from every test. A function that tests reach only by a computed name, a URL or a
    subprocess is listed too: `test_coverage_analysis` knows what really ran.
    """
    report = Report()
    files = graphed(project, path, report)
    whole = project.graph.whole()
    reached, callers = (
        _reached(whole, _by_name(project, whole)),
        Counter(edge.target for edge in whole.edges if edge.kind == "calls"),
    )
    functions = [each for each in whole.nodes if each.kind in ("function", "method") and each.group in files]
    missed = {each.id: each for each in functions if each.id not in reached}
    for each in sorted(missed.values(), key=lambda each: -complexity_of(each) * (1 + callers[each.id])):
        if complexity_of(each) >= min_complexity and each.id.rpartition(".")[0] not in missed:
            facts = f"complexity {complexity_of(each)}, {counted(callers[each.id], 'caller')}"
            message = f"No test leads to {each.name} in the graph ({facts})."
            report.add(each.group, lines_of(each).start, "untested-function", "low", message)
    if functions:
        report.facts = {"functions": len(functions), "reached_by_tests": len(functions) - len(missed)}
    return report.done(NO_CODE)


def _by_name(project: Project, whole: Graph) -> dict[str, list[str]]:
    """The graph has no edge for `x.save()` if it cannot tell what `x` is. Here that leads to every `save`."""
    leads: dict[str, list[str]] = defaultdict(list)
    for file, nodes in groupby(whole.nodes, lambda each: each.group):
        if role_of(file) in ("code", "test"):
            with suppress(CannotLook):  # the graph has said so
                lines = project.text(file).split("\n")
                for each in nodes:
                    if each.kind in (*FUNCTIONS, "test") or (each.kind == "file" and role_of(file) == "test"):
                        span = lines_of(each)
                        leads[each.id] += set(re.findall(r"\.\w+\(", "\n".join(lines[span.start - 1 : span.stop - 1])))
                    if each.kind == "method":
                        leads[f".{each.name.rpartition('.')[2]}("].append(each.id)
    return leads


def _reached(whole: Graph, leads: dict[str, list[str]]) -> set[str]:
    kinds = {each.id: each.kind for each in whole.nodes}
    bases, methods = defaultdict(list), defaultdict(list)
    for source, target, kind in whole.edges:
        if kind == "inherits":
            bases[source].append(target)
        if kind in _USES:
            leads[source].append(target)
        elif kind == "contains" and kinds[source] == "class":
            methods[source].append(target.rpartition(".")[2])
        elif kind == "contains" and kinds[source] != "file":
            leads[source].append(target)  # a function's inner functions
    for owner, names in methods.items():
        family = [owner]
        for each in family:
            family += [base for base in bases.get(each, []) if base not in family]
        for name in names:
            method = f"{owner}.{name}"
            if name.startswith("__") or name == "constructor" or kinds.get(method) == "property":
                leads[owner].append(method)  # it runs without being named
            for base in family[1:]:
                leads[f"{base}.{name}"].append(method)  # a call of the one may run the other
    tests = {each.id for each in whole.nodes if each.kind == "file" and role_of(each.id) == "test"}
    queue = [each.id for each in whole.nodes if each.kind == "test" or each.group in tests]
    reached = set(queue)
    for each in queue:
        queue += (fresh := set(leads.get(each, [])) - reached)
        reached |= fresh
    return reached
