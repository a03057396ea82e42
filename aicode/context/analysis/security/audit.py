"""Known vulnerabilities in the pinned dependencies."""

import re
from posixpath import basename, dirname
from typing import Annotated

from aicode.context.analysis.manifests import LOCKS_FOR, MANIFESTS, Package, declared_in, included_by, pinned_in
from aicode.context.analysis.project import Project, Scope, within
from aicode.context.analysis.report import CannotLook, Report
from aicode.context.analysis.syntax import is_test
from aicode.text import listed

_UNREAD = ("pom.xml", "build.gradle", "build.gradle.kts", "setup.py")
_NAMES = [*_UNREAD, *LOCKS_FOR, *(lock for locks in LOCKS_FOR.values() for lock in locks if ".txt" not in lock)]
_FILES = f"{MANIFESTS}|(?:^|/)(?:{'|'.join(map(re.escape, _NAMES))})$"


def dependency_audit(
    project: Project,
    path: Scope = ".",
    service: Annotated[str, "The address of a service with OSV's API."] = "https://api.osv.dev",
    dry_run: Annotated[bool, "List what would be sent, and send nothing."] = False,
) -> Report:
    """Known vulnerabilities in dependencies. Sends their names and versions to OSV.

    They are read from lock files, pinned requirements and go.mod, and private packages' names are among them. Nothing
    is installed or resolved, so a dependency that is not pinned counts as not looked at.
    """
    from aicode.context.analysis.security.osv import advisories_for

    report, pinned = Report(), dict[str, list[Package]]()
    unlocked = without_locks(project, path, report)
    report.looked_at.clear()
    for file in (files := _dependency_files(project, path, report)):  # it grows
        if file in unlocked:
            report.skip(file, "no lock file pins its dependencies")
        elif basename(file) not in (*LOCKS_FOR, "setup.py"):
            with report.looking(file):
                packages = pinned_in(file, text := project.text(file))
                files += [each for each in included_by(file, text) if each not in files]
                pinned[file] = [each for each in packages if each.version]
                if loose := [each.name for each in packages if not each.version]:
                    report.skip(file, f"not pinned to one version: {listed(loose)}")
    wanted = sorted({each[:3] for packages in pinned.values() for each in packages})
    if not wanted:
        return Report(not_looked_at=report.not_looked_at).done("No dependency is declared here.")
    try:
        if dry_run:
            report.facts["would_send"] = [" ".join(each) for each in wanted]
            raise CannotLook("this was a dry run")
        known = advisories_for(wanted, service)
    except CannotLook as error:
        report.skip(".", str(error))
        report.looked_at.clear()
        return report
    for file, packages in pinned.items():
        for package in packages:
            for each in known[package[:3]]:
                fix = f"Fixed in {', '.join(each.fixes)}." if each.fixes else "No fix is known."
                message = f"{package.name} {package.version}: {each.summary}. {fix}"
                report.add(file, package.line, each.id, each.severity, message)
    report.facts["packages"] = len(wanted)
    return report.done("")


def _dependency_files(project: Project, path: str, report: Report) -> list[str]:
    return [file for file in project.files(path, report, _FILES) if path != "." or not is_test(file)]


def without_locks(project: Project, path: str, report: Report) -> list[str]:
    """The manifests that declare dependencies and have no lock file beside them or above."""
    everything, found = project.files(".", Report(), _FILES), []
    for file in _dependency_files(project, path, report):
        locks = LOCKS_FOR.get(basename(file).replace("setup.py", "pyproject.toml"), ())
        if locks and not any(basename(each) in locks and within(file, dirname(each) or ".") for each in everything):
            with report.looking(file):
                if not re.search(MANIFESTS, file) or declared_in(file, project.text(file)):
                    found.append(file)
    return found
