"""Faults in Dockerfiles."""

import io
import re
from collections.abc import Iterator
from posixpath import dirname, join
from typing import NamedTuple

from aicode.context.analysis.devops.images import PIPED_TO_SHELL, SECRET_NAME, is_floating
from aicode.context.analysis.project import Project, Scope
from aicode.context.analysis.report import Report, Severity

DOCKERFILES = (
    r"(^|/)([\w.-]+\.)?(Docker|Container)file([.-](?!.*(dockerignore|md|py|js|ts|go|rs|json|rb|txt|html)$)[\w.-]+)?$"
)
_KNOWN = (
    "ADD ARG CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL MAINTAINER ONBUILD RUN SHELL STOPSIGNAL USER VOLUME"
    " WORKDIR"
)
_INSTALLS = (
    r"\b(npm (ci|install)|yarn install|pnpm install|pip3? install( -\S+)* -r \S+|go mod download|bundle install)"
    r"( -\S+)* *($|&|;)"
)
_Fault = tuple[int, str, Severity, str]


class _Step(NamedTuple):
    line: int
    name: str
    value: str


def dockerfile_analysis(project: Project, path: Scope = ".") -> Report:
    """Root users, floating images, baked-in secrets and wasted layers in Dockerfiles."""
    report = Report()
    for file in project.files(path, report, DOCKERFILES):
        with report.looking(file):
            steps = _steps(project.text(file, 1_000_000))
            ignores = (f"{file}.dockerignore", join(dirname(file), ".dockerignore"), ".dockerignore")
            faults = [
                *_stage_faults(steps),
                *_copy_faults(steps, any((project.root / each).exists() for each in ignores)),
            ]
            for fault in sorted([*faults, *(fault for step in steps for fault in _step_faults(step))]):
                report.add(file, *fault)
    return report.done("There is no Dockerfile here.")


def _steps(text: str) -> list[_Step]:
    from dockerfile_parse import DockerfileParser

    # The parser knows no here-documents, so each is folded into the line that opens it.
    lines, end, opener = text.split("\n"), "", 0
    for index, line in enumerate(lines):
        if end:
            lines[opener] += "" if line.lstrip().startswith("#") else " ; " + line.rstrip("\\")
            lines[index], end = "", "" if line.strip() == end else end
        elif not line.lstrip().startswith("#") and (found := re.search(r"""(?<!<)<<-?["']?([A-Za-z_]\w*)""", line)):
            end, opener = found[1], index
    kept = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]  # Docker skips blank lines too
    parser = DockerfileParser(fileobj=io.BytesIO("".join(f"{line}\n" for _, line in kept).encode()), env_replace=False)
    steps = (_Step(kept[each["startline"]][0], each["instruction"], each["value"].strip()) for each in parser.structure)
    return [step for step in steps if step.name != "COMMENT"]


def _step_faults(step: _Step) -> Iterator[_Fault]:
    line, name, value = step
    if name not in _KNOWN.split():
        yield line, "unknown-instruction", "high", "This line starts with no instruction that Docker has."
    if name in ("ENV", "ARG"):
        for key, given in re.findall(r"(?:^|\s)(\w+)(?:=(\S*))?", re.sub(r"^(\w+)\s+(?!\w+=)", r"\1=", value)):
            if SECRET_NAME.search(key) and (given.strip("\"'") or name == "ARG"):
                severity: Severity = "high" if given.strip("\"'")[:1] not in "$/" else "low"
                yield (
                    line,
                    "secret-in-image",
                    severity,
                    f"{key} stays in the image's history. Use RUN --mount=type=secret.",
                )
    if name == "ADD" and re.search(r"https?://", value) and not re.search(r"--checksum|\.git\b", value):
        yield line, "unverified-download", "medium", "ADD fetches a URL without --checksum."
    if name == "ENTRYPOINT" and not value.startswith(("[", "exec ")):
        yield (
            line,
            "shell-entrypoint",
            "low",
            "A shell is process 1, so the program is not told to stop. Use the list form.",
        )
    if name in ("CMD", "ENTRYPOINT") and re.match(r"\[\s*'", value):
        yield line, "invalid-list", "high", "With single quotes this is no JSON list, and runs as a shell command."
    if name == "RUN":
        if PIPED_TO_SHELL.search(value):
            yield line, "unverified-download", "medium", "A download is piped into a shell unchecked."
        if re.search(r"chmod( -R)? 0?777\b", value):
            yield line, "world-writable", "low", "chmod 777 lets every user change these files."
        if re.fullmatch(r"apt(-get)?( -\S+)* update( -\S+)*", value):
            yield line, "stale-package-index", "low", "This layer is cached, so later installs use an old index."


def _words(step: _Step) -> list[str]:
    return [word for word in step.value.lower().split() if not word.startswith("--")] or [""]


def _copy_faults(steps: list[_Step], has_ignore_file: bool) -> Iterator[_Fault]:
    copied = 0
    for step in steps:
        if step.name == "FROM":
            copied = 0
        elif step.name in ("COPY", "ADD") and _words(step)[0] in (".", "./") and "--from" not in step.value:
            copied = step.line
            if not has_ignore_file:
                yield copied, "no-dockerignore", "medium", "With no .dockerignore, this copies .git and .env too."
        elif step.name == "RUN" and copied and re.search(_INSTALLS, step.value):
            yield step.line, "cache-order", "low", f"Line {copied} copies everything, so any edit repeats this install."


def _stage_faults(steps: list[_Step]) -> Iterator[_Fault]:
    users: dict[str, _Step] = {}  # for each stage, its last USER, or else the FROM of its image
    stage = ""
    for step in steps:
        if step.name == "FROM":
            base, stage = _words(step)[0], "".join(_words(step)[2:]) or f"#{step.line}"
            if base not in users and is_floating(base):
                yield step.line, "floating-image", "medium", f"{base} names no version, so builds differ over time."
            users[stage] = users.get(base, step)
        elif step.name == "USER" and stage:
            users[stage] = step
    if not (user := users.get(stage)):
        yield 0, "no-base-image", "high", "There is no FROM."
    elif user.name == "USER" and user.value.partition(":")[0] in ("root", "0"):
        yield user.line, "root-user", "medium", "The final image runs as root."
    elif user.name == "FROM" and not re.search("nonroot|unprivileged|rootless", user.value):
        yield user.line, "root-user", "low", "The final image sets no USER, so it is root unless its base sets one."
