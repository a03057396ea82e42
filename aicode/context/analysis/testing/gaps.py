"""Functions that no test reaches."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby
from typing import Annotated

from aicode.context.analysis.graphs import FUNCTIONS, NO_CODE, RUNS, complexity_of, graphed, lines_of
from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import CannotLook, Report
from aicode.context.code.languages import role_of
from aicode.context.exports.shape import Graph
from aicode.text import counted

_Leads = Iterator[tuple[str, str]]


def suggest_tests(
    project: Project, path: Scope = ".", min_complexity: Annotated[int, "Leave out simpler functions."] = 3
) -> Report:
    """Functions that no test reaches, the most branched and most called first.

    It follows the code graph from every test. A function that tests reach only by a computed name, a URL or a
    subprocess is listed too: `test_coverage_analysis` knows what really ran.
    """
    report = Report()
    files = graphed(project, path, report)
    whole = project.whole
    reached, callers = (
        _reached(project),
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


def _reached(project: Project) -> set[str]:
    whole, leads = project.whole, defaultdict(list)
    for source, target in chain(_by_edge(whole), _by_class(whole), _by_name(project)):
        leads[source].append(target)
    tests = {each.id for each in whole.nodes if each.kind == "file" and role_of(each.id) == "test"}
    queue = [each.id for each in whole.nodes if each.kind == "test" or each.group in tests]
    reached = set(queue)
    for each in queue:
        queue += (fresh := set(leads[each]) - reached)
        reached |= fresh
    return reached


def _by_edge(whole: Graph) -> _Leads:
    """A function leads to what it uses, and to its inner functions."""
    functions = {each.id for each in whole.nodes if each.kind in FUNCTIONS}
    for source, target, kind in whole.edges:
        if kind in (*RUNS, "references") or (kind == "contains" and source in functions):
            yield source, target


def _by_class(whole: Graph) -> _Leads:
    """A class runs its constructor, special methods and properties without naming them."""
    for each in whole.nodes:
        owner, _, name = each.id.rpartition(".")
        if each.kind == "property" or (each.kind == "method" and name.startswith(("__", "constructor"))):
            yield owner, each.id


def _by_name(project: Project) -> _Leads:
    """The graph has no edge for `x.save()` if it cannot tell what `x` is. Here that leads to every `save`."""
    for file, nodes in groupby(project.whole.nodes, lambda each: each.group):
        if kinds := {"code": (*FUNCTIONS, "test"), "test": ("file",)}.get(role_of(file)):
            with suppress(CannotLook):  # the graph has said so
                lines = project.text(file).split("\n")
                for each in (each for each in nodes if each.kind in kinds):
                    code = "\n".join(lines[lines_of(each).start - 1 : lines_of(each).stop - 1])
                    yield from ((each.id, call) for call in set(re.findall(r"\.\w+\(", code)))
                    if each.kind == "method":
                        yield f".{each.name.rpartition('.')[2]}(", each.id
