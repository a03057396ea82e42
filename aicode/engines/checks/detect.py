"""Finds a project's checks by reading its files. None of its code runs: it may not be trusted yet."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from aicode.engines.checks.model import Check
from aicode.engines.checks.runners.finding import packages, python
from aicode.engines.checks.runners.finding.project import Project


def detect(root: Path, files: Sequence[str]) -> list[Check]:
    """`files` are the repository's tracked and untracked paths, less the ignored ones."""
    project = Project(root, files)
    checks = [*python.find(project), *packages.node(project), *packages.cargo(project), *packages.go(project)]
    checks += packages.make(project, {check.cwd for check in checks})
    return _named(sorted(checks, key=lambda check: check.cwd))


def _named(checks: list[Check]) -> list[Check]:
    """Each check comes named for its tool. The folder is the better name, wherever it is enough."""
    per_folder = Counter(check.cwd for check in checks)
    named: dict[str, Check] = {}
    for check in checks:
        name = check.cwd or "tests" if per_folder[check.cwd] == 1 else posixpath.join(check.cwd, check.name)
        while name in named:
            name += "+"
        named[name] = replace(check, name=name if len(checks) > 1 else "tests")
    return list(named.values())
