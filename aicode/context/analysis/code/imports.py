"""What imports what, and where that goes round in a circle."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from posixpath import dirname
from typing import Any

from aicode.context.analysis.graphs import NO_CODE, file_of, graphed
from aicode.context.analysis.manifests import MANIFESTS, declared_in
from aicode.context.analysis.project import Project, Scope, within
from aicode.context.analysis.report import CannotLook, Report
from aicode.context.code.languages import role_of
from aicode.context.code.model import Node

_RUN_ON_IMPORT = r"(?<!\.d)\.(py|[cm]?[jt]sx?)$"  # elsewhere, files that need each other are ordinary


def analyze_deps(project: Project, path: Scope = ".") -> Report:
    """Import cycles, what imports what, and the declared dependencies.

    Cycles are sought in Python, JavaScript and TypeScript, among the imports at the top level of a file.
    """
    report = Report()
    files = graphed(project, path, report)
    edges = {(file_of(source), file_of(target), kind) for source, target, kind in project.whole.edges}
    pairs = sorted((a, b) for a, b, kind in edges if kind == "imports" and a != b and role_of(a) == "code")
    eager = {file: _eager_imports(project, file, edges) for file in dict(pairs) if re.search(_RUN_ON_IMPORT, file)}
    for cycle in _cycles(eager):
        if starts := list(filter(files.__contains__, cycle)):
            start = cycle.index(starts[0])
            cycle = cycle[start:] + cycle[: start + 1]
            report.add(cycle[0], eager[cycle[0]][cycle[1]], "import-cycle", "low", " → ".join(cycle))
    report.facts = _most_imported(pairs) if project.scope(path) == "." else _neighbours(pairs, files)
    for file in project.files(path, report, MANIFESTS):
        with report.looking(file):
            report.facts.setdefault("declared", {})[file] = ", ".join(declared_in(file, project.text(file))) or "none"
    return report.done(NO_CODE)


def _most_imported(pairs: list[tuple[str, str]]) -> dict[str, Any]:
    return {"most_imported": dict(Counter(target for _, target in pairs).most_common(10))}


def _neighbours(pairs: list[tuple[str, str]], files: set[str]) -> dict[str, Any]:
    return {
        "imports": sorted({target for source, target in pairs if source in files} - files),
        "imported_by": sorted({source for source, target in pairs if target in files} - files),
    }


def _eager_imports(project: Project, file: str, edges: set[tuple[str, str, str]]) -> dict[str, int]:
    """With the line of each. One that is indented is in a function or under a condition, such as TYPE_CHECKING."""
    found: dict[str, int] = {}
    with suppress(CannotLook):  # the graph has said so
        lines = (text := project.text(file)).split("\n")
        uses = ["calls", "decorated_by", *["inherits"] * bool(re.search(r"\bclass .* extends ", text))]
        node = project.graph.current(Node(0, "file", file, file, 1, 1, 0, "", "code"))  # `find` reads every name
        for link in project.graph.links(node, outgoing=True, kinds=["imports"]).links if node else []:
            target, line = link.node.file, "".join(lines[link.line - 1 : link.line])
            is_own_package = target.endswith("__init__.py") and within(file, dirname(target))  # begun already
            # TypeScript drops an import that is used only for types.
            may_be_types = re.search(r"\.[cm]?tsx?$", file) and line.startswith("import") and "index." not in target
            is_late = re.match(r"\s|(import|export) type\b|.*\bimport\(", line)
            is_dropped = may_be_types and not any((file, target, kind) in edges for kind in uses)
            if target != file and not (is_own_package or is_late or is_dropped):
                found.setdefault(target, link.line)
    return found


def _cycles(imports: dict[str, dict[str, int]]) -> Iterator[list[str]]:
    """The shortest cycle through each file that is on one, unless an earlier cycle has the file."""
    seen: set[str] = set()
    importers = defaultdict(list)
    for file, targets in imports.items():
        for target in targets:
            importers[target].append(file)
    for start in sorted(_not_sortable(imports) & _not_sortable(importers)):
        paths, reached = [[start]] * (start not in seen), {start}
        for path in paths:
            if start in imports.get(path[-1], {}):
                seen.update(path)
                yield path
                break
            fresh = [target for target in imports.get(path[-1], {}) if target not in reached]
            reached.update(fresh)
            paths += [[*path, target] for target in fresh]


def _not_sortable(edges: dict[str, dict[str, int]] | dict[str, list[str]]) -> set[str]:
    """The files that are on a cycle or lead to one."""
    sorter, left = TopologicalSorter(edges), set(edges)
    with suppress(CycleError):
        sorter.prepare()
    while ready := sorter.get_ready():
        sorter.done(*ready)
        left.difference_update(ready)
    return left
