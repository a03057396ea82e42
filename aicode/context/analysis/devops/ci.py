"""Faults in pipelines."""

import re
from typing import Any

from aicode.context.analysis.devops.documents import LARGEST_YAML, Document, entries, mapping
from aicode.context.analysis.devops.images import PIPED_TO_SHELL
from aicode.context.analysis.devops.schemas import Place
from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import CannotLook, Report

_SCHEMAS = {
    r"\.github/workflows/[^/]+\.ya?ml": "github-workflows",
    r"\.gitlab-ci\.ya?ml": "gitlab-ci",
    r"\.circleci/config\.ya?ml": "circle-ci",
    r"bitbucket-pipelines\.ya?ml": "bitbucket-pipelines",
    r"\.travis\.ya?ml": "travis",
    r"Jenkinsfile|\.?azure-pipelines\.ya?ml|\.buildkite/pipeline\.ya?ml|\.drone\.yml|\.woodpecker\.ya?ml": "",
}
PIPELINES = f"(^|/)({'|'.join(_SCHEMAS)})$"
_FROM_STRANGERS = re.compile(
    r"\$\{\{\s*(github\.head_ref|github\.event\.[\w.*\[\]]{0,100}\b(title|body|message|head\.ref|head\.label|head_branch"
    r"|page_name|author\.(name|email)))\s*(\}\}|\|\|)"
)


def ci_config_check(project: Project, path: Scope = ".") -> Report:
    """Schema errors in pipelines, and script injection and loose pins in GitHub's.

    It knows GitHub Actions, GitLab, CircleCI, Bitbucket and Travis. Their schemas come with check-jsonschema.
    """
    report = Report()
    for file in project.files(path, report, PIPELINES):
        with report.looking(file):
            if not (schema := next(name for each, name in _SCHEMAS.items() if re.search(f"({each})$", file, re.I))):
                raise CannotLook("pipelines of this kind are not read")
            document = Document(file, project.text(file, LARGEST_YAML), report)
            document.check(schema)
            if schema == "github-workflows":
                _workflow(document)
    return report.done("There is no pipeline here.")


def _names(value: Any) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list | dict) else [value] if value else [])]


def _workflow(document: Document) -> None:
    jobs = {name: mapping(job) for name, job in mapping(document.data.get("jobs")).items()}
    has_secrets = not {"pull_request_target", "workflow_run"}.isdisjoint(_names(document.data.get("on")))
    if "permissions" not in document.data and not all("permissions" in job for job in jobs.values()):
        message = "No `permissions` are set, so the token has the repository's default rights."
        document.add(("jobs",), "default-permissions", "low", message)
    for at, holder in [((), document.data), *((("jobs", name), job) for name, job in jobs.items())]:
        if holder.get("permissions") == "write-all":
            document.add((*at, "permissions"), "write-all", "medium", "The token may write to everything.")
    for name, job in jobs.items():
        for needed in (each for each in _names(job.get("needs")) if each not in jobs):
            document.add(("jobs", name, "needs"), "undefined-job", "high", f"{name} needs '{needed}', which is no job.")
        _step(document, ("jobs", name), job, has_secrets)  # a job can use another workflow
        for index, step in entries(job.get("steps")):
            _step(document, ("jobs", name, "steps", index), mapping(step), has_secrets)


def _step(document: Document, at: Place, step: dict[str, Any], has_secrets: bool) -> None:
    action, _, version = str(step.get("uses", "")).partition("@")
    inputs = mapping(step.get("with"))
    if (
        version
        and not re.fullmatch(r"[a-f\d]{40}|sha256:\w+", version)
        and not action.startswith(("actions/", "github/"))
    ):
        message = f"{action}@{version} can be changed by its owner. Pin it to a commit."
        document.add((*at, "uses"), "unpinned-action", "medium" if version in ("main", "master") else "low", message)
    if has_secrets and action == "actions/checkout" and re.search(r"\bhead[._]|refs/pull/", str(inputs.get("ref"))):
        message = "A pull request's code is checked out in a workflow that has the repository's secrets."
        document.add((*at, "with", "ref"), "untrusted-checkout", "high", message)
    scripts = {
        ("run",): step.get("run"),
        ("with", "script"): action == "actions/github-script" and inputs.get("script"),
    }
    for key, script in scripts.items():
        for found in _FROM_STRANGERS.finditer(str(script)):
            message = f"{found[1]} is written by outsiders and becomes part of the script. Pass it through `env`."
            document.add((*at, *key), "script-injection", "high", message, at=found[1])
        if piped := PIPED_TO_SHELL.search(str(script)):
            document.add((*at, *key), "unverified-download", "low", "A download is piped into a shell.", at=piped[1])
