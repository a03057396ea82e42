"""Compares the variables that the code reads with those that the project's files give."""

import os
import re
from collections.abc import Iterator
from posixpath import dirname

from aicode.context.analysis.devops.compose import COMPOSE_FILES
from aicode.context.analysis.devops.dockerfile import DOCKERFILES
from aicode.context.analysis.devops.images import SECRET_NAME
from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import Report
from aicode.context.analysis.security.leaks import add_secrets
from aicode.context.analysis.syntax import is_test
from aicode.text import listed

_ENV_FILE = r"(^|/)(\.env([.-][\w.-]+)?|[\w.-]+\.env|env\.(example|sample))$"
_TEMPLATE = r"(?i)example|sample|template|dist|defaults"
_SOURCES = rf"\.(py|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|rb|php|sh|ya?ml|toml|prisma)$|{DOCKERFILES}"
_READ = re.compile(
    r"""(?:environ\[|environ\.get\(|[gG]etenv\(|LookupEnv\(|env::var\(|ENV\[|ENV\.fetch\(|env\[|\benv(?:\.\w+)?\()"""
    r"""\s*["']([A-Z][A-Z\d_]+)["'](?!\] *=[^=])|(?:process|meta)\.env\.([A-Z][A-Z\d_]+)\b(?! *=[^=])"""
)
_SYSTEM = re.compile(
    r"(HOME|PATH|USER|SHELL|TERM|LANG|PWD|TMPDIR|TZ|CI|EDITOR|NO_COLOR|NODE_ENV|APPDATA|MODE|DEV|PROD|SSR|BASE_URL)$"
    r"|(XDG|LC|CARGO|PYTEST|RUNNER|GITHUB(?!_(TOKEN|CLIENT|APP)))_|PYTHON|\w+_PROXY$"
    r"|HTTP_|CONTENT_(LENGTH|TYPE)$|(PATH_INFO|QUERY_STRING|REMOTE_ADDR|REQUEST_METHOD|SCRIPT_NAME)$"  # WSGI's
)


def env_config_analysis(project: Project, path: Scope = ".") -> Report:
    """Environment variables that are read but not listed, and .env files at risk.

    The list is a template such as .env.example. An ignored .env beside it is compared by name. No value is shown.
    """
    report, reads, words = Report(), dict[str, tuple[str, int]](), set[str]()
    templates: dict[str, dict[str, int]] = {}
    for file in (each for each in project.files(path, report, _ENV_FILE) if not is_test(each)):
        with report.looking(file):
            names = _env_file(report, file, project.text(file))
            if re.search(_TEMPLATE, file):
                templates[file] = names
    for file in project.files(path, report, _SOURCES):
        with report.looking(file):
            text = "" if is_test(file) else project.text(file)
            words.update(re.findall(r"\w+", text.upper()) if templates else ())
            for name, line in _reads(file, text):
                reads.setdefault(name, (file, line))
    for file, names in templates.items():
        _compare(project, report, file, names, words)
    known = {name for names in templates.values() for name in names}
    for name, place in reads.items():
        if templates and name not in known:
            report.add(
                *place, "unlisted-variable", "low", f"{name} is read here, and is not in {listed([*templates])}."
            )
    if not (reads or report.findings or report.not_looked_at or templates):
        return Report().done("No environment variable is read or listed here.")
    report.facts["read"] = {name: f"{file}:{line}" for name, (file, line) in sorted(reads.items())}
    return report.done("")


def _assignments(text: str) -> Iterator[tuple[int, bool, str, str]]:
    """The line, whether it is commented out, the name and the value."""
    for number, line in enumerate(text.split("\n"), 1):
        if found := re.match(r"\s*+(#?)\s*+(?:export )?([A-Z_][A-Z\d_]*|[a-z_][a-z\d_]*) *=(.*)", line):
            yield number, bool(found[1]), found[2], found[3].partition(" #")[0].strip("\"' ")


def _env_file(report: Report, file: str, text: str) -> dict[str, int]:
    """Its names, with their lines. Those that are commented out are optional, and have line 0."""
    names: dict[str, int] = {}
    add_secrets(report, file, text)
    for line, is_comment, name, value in _assignments(text):
        if is_comment:
            names.setdefault(name, 0)
            continue
        if names.get(name):
            report.add(file, line, "duplicate-variable", "medium", f"{name} is also set on line {names[name]}.")
        if value and not value.startswith("$") and SECRET_NAME.search(name) and not re.search(_TEMPLATE, file):
            report.add(file, line, "env-not-ignored", "high", f"{name} has a value, and git would commit this file.")
        if re.match("NEXT_PUBLIC_|VITE_|REACT_APP_", name) and re.search("SECRET|PASSWORD|PRIVATE", name):
            report.add(file, line, "secret-in-bundle", "high", f"By its prefix, {name} is sent to every browser.")
        names[name] = line
    return names


def _reads(file: str, text: str) -> Iterator[tuple[str, int]]:
    is_compose = re.search(COMPOSE_FILES, file)
    if is_compose or "env" in text or "ENV" in text or "Env(" in text:
        for number, line in enumerate(text.split("\n"), 1):
            if (is_compose or "env" in line.lower()) and not line.lstrip().startswith(("#", "//", "*")):
                found = re.findall(r"(?<!\$)\$\{(\w+)", line) if is_compose else map("".join, _READ.findall(line))
                yield from ((name, number) for name in found if not _SYSTEM.match(name))


def _compare(project: Project, report: Report, template: str, names: dict[str, int], words: set[str]) -> None:
    wanted = {name: line for name, line in names.items() if line}
    for name, line in wanted.items():
        if name.upper() not in words and name.upper().partition("_")[2] not in words:  # a library may add a prefix
            report.add(template, line, "unused-variable", "info", f"No code or configuration here names {name}.")
    if (project.root / (local := os.path.normpath(f"./{dirname(template)}/.env"))).is_file():
        with report.looking(local):
            given = {name for _, is_comment, name, _ in _assignments(project.text(local)) if not is_comment}
            for name in (each for each in wanted if each not in given):
                report.add(template, wanted[name], "unset-variable", "low", f"{name} is not in {local}.")
