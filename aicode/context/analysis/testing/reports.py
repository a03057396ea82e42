"""Finds the reports that test runners leave, and the files that they speak of."""

from collections import defaultdict
from collections.abc import Iterable
from posixpath import basename, dirname, join, normpath

from aicode.context.analysis.project import Project
from aicode.context.analysis.report import Report


def reports_in(project: Project, path: str, usual: Iterable[str]) -> list[str]:
    """The file at `path`, or those in the usual places under it. Git mostly ignores them, so it is not asked."""
    if not (place := project.root / (scope := project.scope(path))).is_dir():
        return [scope]
    return sorted({each.relative_to(project.root).as_posix() for pattern in usual for each in place.glob(pattern)})


class Sources:
    """A report may have been written in another folder or on another machine."""

    def __init__(self, project: Project) -> None:
        self._by_name = defaultdict(list)
        for file in project.files(".", Report()):
            self._by_name[basename(file)].append(file)

    def find(self, name: str, report: str) -> str | None:
        name = normpath(name.replace("\\", "/"))
        files = self._by_name.get(basename(name), [])
        if exact := [each for each in (normpath(join(dirname(report), name)), name) if each in files]:
            return exact[0]
        if ends := [file for file in files if name.endswith(f"/{file}")]:
            return max(ends, key=len)
        longer = [file for file in files if file.endswith(f"/{name}")]
        return longer[0] if len(longer) == 1 else None
