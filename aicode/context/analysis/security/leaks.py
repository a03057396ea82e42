"""Secrets in the project's files."""

import codecs

from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import CannotLook, Report
from aicode.context.analysis.secrets.finding import with_lines

_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NOT_TEXT = r"^(?!.*\.(?:png|jpe?g|gif|ico|webp|mp[34]|mov|woff2?|ttf|pdf|zip|gz|xz|bz2|jar|whl|mo|so|wasm|onnx)$)"


def secrets_scan(project: Project, path: Scope = ".") -> Report:
    """Keys, tokens and passwords in the files that git would commit.

    Each is masked, and none is tried against its service. Doubtful ones, such as those in tests, are low.
    `pragma: allowlist secret` in a comment allows a line. History and binary files are not searched.
    """
    report = Report()
    for file in project.files(path, report, _NOT_TEXT):
        try:
            content = project.bytes(file)
        except CannotLook as error:
            if not (project.root / file).is_symlink():  # git would commit the link, and not what it leads to
                report.skip(file, str(error))
            continue
        text = content.decode("utf-16" if content.startswith(_UTF16) else "utf-8", "replace")
        if "\0" not in text[:8000]:
            with report.looking(file):
                add_secrets(report, file, text)
    return report.done("There is no text file here that git would commit.")


def add_secrets(report: Report, file: str, text: str) -> None:
    for line, secret in with_lines(text, file):
        rule = secret.kind.lower().replace(" ", "-")
        report.add(file, line, rule, "high" if secret.certain else "low", f"{secret.kind} ({secret.masked}).")
