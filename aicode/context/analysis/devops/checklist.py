"""Whether the project is fit to deploy, by evidence."""

from collections.abc import Callable

from aicode.context.analysis.lines import matches
from aicode.context.analysis.manifests import pinned_in
from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.registry import ANALYSERS
from aicode.context.analysis.report import Report
from aicode.context.analysis.security.audit import without_locks
from aicode.context.analysis.syntax import is_test
from aicode.git import Git
from aicode.text import counted, listed

_PARTS = (
    *("secrets_scan", "injection_scan", "security_headers_check", "env_config_analysis"),
    *("dockerfile_analysis", "compose_analysis", "ci_config_check", "parse_tests"),
)
_DEBUG = r"""^DEBUG = True\b|^[ \t]*\w+\.run\(.*\bdebug=True|^ALLOWED_HOSTS = \[["']\*["']\]"""


def deploy_checklist(project: Project, path: Scope = ".") -> Report:
    """What stands in the way of a deployment, from the other offline analysers and git.

    Each item passes, fails, is unknown or does not apply. Only medium and high findings are listed.
    """
    report, items = Report(), {}
    checks: dict[str, Callable[..., Report]] = {"committed": _committed, "locked": _locked, "debug_off": _debug_off}
    for name, check in (checks | {name: ANALYSERS[name].run for name in _PARTS}).items():
        part = check(project, path=path)
        grave = part.reaches("medium")
        report.findings += grave
        report.looked_at += part.looked_at
        report.not_looked_at |= {f"{what} ({name})": why for what, why in part.not_looked_at.items()}
        if grave:
            items[name] = f"fail: {counted(len(grave), 'finding')}"
        elif part.not_looked_at:
            items[name] = f"unknown: could not look at {listed([*part.not_looked_at], 2)}"
        else:
            items[name] = f"not checked: {part.absent}" if part.absent else "pass"
    report.facts["checklist"] = items | {"dependency_audit": "not checked: It uses the network, so run it yourself."}
    return report.done("There is nothing here to deploy.")


def _committed(project: Project, path: str) -> Report:
    report, git = Report(), Git(project.root)
    if project.is_repository:
        # Comparing contents would run the repository's clean filters, so they are turned off.
        filters = git.attempt("config", "--name-only", "--get-regexp", r"^filter\.").stdout.decode().split("\n")[:-1]
        off = {"GIT_CONFIG_COUNT": str(len(filters)), "GIT_OPTIONAL_LOCKS": "0"}
        for index, key in enumerate(filters):
            off |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": ""}
        status = ("status", "-z", "--no-renames", "--ignore-submodules=dirty", "--", project.scope(path))
        if changed := [each[3:] for each in git.using(**off).records(*status)]:
            report.add(".", 0, "uncommitted", "medium", f"Not committed: {listed(changed)}.")
        report.looked_at = project.files(path, Report())[:1]
    return report.done("This is no git repository with files.")


def _locked(project: Project, path: str) -> Report:
    report = Report(looked_at=project.files(path, Report(), r"(^|/)go\.mod$|[.-]lock(\.json|\.yaml)?$"))
    for file in without_locks(project, path, report):
        report.add(
            file, 0, "no-lock-file", "medium", "No lock file pins these dependencies, so each install can differ."
        )
    for file in project.files(path, report, r"^requirements\.txt$"):
        with report.looking(file):
            if loose := [each for each in pinned_in(file, project.text(file)) if not each.version]:
                report.add(
                    file, loose[0].line, "not-pinned", "medium", f"Not pinned: {listed([each.name for each in loose])}."
                )
    return report.done("No manifest here needs a lock file.")


def _debug_off(project: Project, path: str) -> Report:
    report = Report()
    for file in project.files(path, report, r"(^|/)(settings|prod\w*|app|main|wsgi|server|run)\.py$"):
        if not is_test(file):
            with report.looking(file):
                for found, line in matches(_DEBUG, project.text(file)):
                    report.add(file, line, "debug-setting", "medium", f"A setting for development: {found[0].strip()}")
    return report.done("There are no Django or Flask settings here.")
