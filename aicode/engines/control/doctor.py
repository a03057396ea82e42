"""Checks what aicode stands on, and gives the fix for whatever is wrong."""

import asyncio
import os
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil
from msgspec import Struct

from aicode.config.paths import data_folder
from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.health import examine
from aicode.engines.agents.interface import Failure
from aicode.engines.checks.model import Check
from aicode.engines.control.candidates import Candidate
from aicode.engines.control.errands import errand
from aicode.engines.control.planning import load_project
from aicode.engines.control.project import Project, Supplied
from aicode.engines.runs import rests
from aicode.engines.runs.journal import Journal, open_journal
from aicode.engines.workspace.checkout import Checkout, NotARepository
from aicode.errors import AicodeError, explain
from aicode.git import Git, environment
from aicode.text import duration, listed

_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "fuse.sshfs", "9p", "afs", "drvfs")
_LOW_SPACE = 2**30
_LOGIND = ["org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager"]


class Finding(Struct, frozen=True):
    name: str
    status: Literal["ok", "note", "warning", "problem"]
    detail: str
    fix: str = ""


async def diagnose(folder: Path, extra: Sequence[Path], *, live: bool) -> list[Finding]:
    """With `live`, each agent is sent one tiny prompt."""
    findings, checkout = [_git(folder)], None
    try:
        checkout = Checkout.around(folder)
    except NotARepository:
        findings.append(
            Finding("repository", "note", f"{folder} is not in one", "Go to your project, or run `git init`.")
        )
    except AicodeError as error:
        findings.append(Finding("repository", "problem", str(error)))
    try:
        async with open_journal(patience=2) as journal:
            findings += [*_storage(), *_logout()]
            findings += await _project(journal, checkout, extra, live)
    except (AicodeError, OSError) as error:
        findings.append(Finding("storage", "problem", explain(error), "Or set XDG_DATA_HOME to another folder."))
    return findings


async def try_routes(folder: Path, extra: Sequence[Path], name: str) -> list[Finding]:
    from aicode.context.library.golden import cases
    from aicode.engines.control.route_trial import wrong_routes

    checkout = None
    with suppress(NotARepository):
        checkout = Checkout.around(folder)
    async with open_journal() as journal:
        project, _ = await load_project(journal, checkout, extra)
        wrong = await wrong_routes(journal, project.roster.agent(name), project.prompts["route"])
    score = f"{name} agrees with {len(cases()) - len(wrong)} of {len(cases())} model-labelled routes"
    return [Finding("routes", "ok", score), *(Finding("routes", "note", mistake) for mistake in wrong)]


def _git(folder: Path) -> Finding:
    try:
        version = Git(folder).line("version").removeprefix("git version ")
    except AicodeError:
        return Finding("git", "problem", "not on PATH", "Install git 2.34 or newer.")
    recent = [int(number) for number in re.findall(r"\d+", version)[:2]] >= [2, 34]
    return Finding("git", "ok", version) if recent else Finding("git", "problem", version, "Install git 2.34 or newer.")


def _storage() -> Iterator[Finding]:
    folder = data_folder()
    free = shutil.disk_usage(folder).free
    detail = f"{folder}, {free / 2**30:.1f} GB free"
    yield (
        Finding("storage", "ok", detail)
        if free > _LOW_SPACE
        else Finding("storage", "warning", detail, "Run `aicode gc`.")
    )
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    kind = max(reversed(mounts), key=lambda mount: len(mount.mountpoint)).fstype if mounts else ""
    yield from network_storage(kind)


def network_storage(file_system: str) -> Iterator[Finding]:
    if file_system.startswith(_NETWORK_FILE_SYSTEMS):
        detail = f"on {file_system}, where SQLite and file locks are not safe"
        yield Finding("storage", "warning", detail, "Set XDG_DATA_HOME to a folder on a local disk.")


def _logout() -> Iterator[Finding]:
    try:
        answer = subprocess.run(
            ["busctl", "get-property", *_LOGIND, "KillUserProcesses"], capture_output=True, timeout=5, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return
    if answer.stdout.split() == [b"b", b"true"]:
        fix = "Run `loginctl enable-linger` once, and start aicode with `systemd-run --user --scope aicode`."
        yield Finding("logout", "warning", "logind ends your processes at logout, runs too; `resume` goes on", fix)


async def _project(journal: Journal, checkout: Checkout | None, extra: Sequence[Path], live: bool) -> list[Finding]:
    try:
        whole = Project(checkout, extra, supplied=Supplied(checkout, extra) if checkout else None)
        files = [str(document.path) for document in whole.layers.documents] if whole.prompts else []
        project, held_back = await load_project(journal, checkout, extra)
    except AicodeError as error:
        return [Finding("config", "problem", str(error), "Mend it, and check again with `aicode validate`.")]
    findings = [Finding("config", "ok", listed(files) or "the built-in defaults")]
    if held_back:
        findings.append(Finding("config", "warning", "this project's own is not trusted", "Run `aicode trust`."))
    candidates = project.roster.candidates.values()
    agents = await asyncio.gather(*(_agent(journal, candidate, live) for candidate in candidates))
    if not any(finding.status in ("ok", "warning") for finding in agents):
        agents.append(Finding("agents", "problem", "none is ready", "Install one of the above, and log in to it."))
    checks = [_check(check, checkout.root) for check in project.checks()] if checkout else []
    if checkout and not checks:
        checks = [Finding("checks", "warning", "none was detected", "Name one under `checks:` in the config.")]
    return findings + agents + checks


async def _agent(journal: Journal, candidate: Candidate, live: bool) -> Finding:
    agent, cli = candidate.agent, CLIS.get(candidate.agent.backend)
    if candidate.problem:
        by_choice = candidate.problem in ("is not installed", "is switched off")
        fix = (
            cli.install if cli and candidate.problem == "is not installed" else "" if by_choice else "Mend its config."
        )
        return Finding(agent.name, "note" if by_choice else "problem", candidate.problem.removeprefix("is "), fix)
    health = await examine(agent, environment())
    untested = cli and health.version and health.version != cli.tested_version
    facts = [health.version, f"tested with {cli.tested_version}" if cli and untested else None]
    facts += [None if candidate.tested else "an untested preset"]
    facts += [health.problem or ("logged in" if health.logged_in else None)]
    if health.problem:
        return Finding(agent.name, "problem", _joined(facts), health.fix)
    if live:
        started = time.monotonic()
        outcome = await errand(journal, agent, "doctor", "Reply with the one word: ok", idle_timeout=60)
        if isinstance(outcome, Failure):
            return Finding(
                agent.name, "problem", _joined([health.version, outcome.kind.replace("_", " ")]), outcome.message
            )
        facts.append(f"answered in {duration(time.monotonic() - started)}")
    if rest := await rests.rest_of(journal, agent):
        return Finding(agent.name, "warning", _joined([*facts, str(rest)]), "`aicode doctor --live` tries it now.")
    return Finding(agent.name, "ok", _joined(facts) or "found")


def _check(check: Check, root: Path) -> Finding:
    name, folder = f"check {check.name}", root / check.cwd
    if not folder.is_dir():
        return Finding(name, "problem", f"there is no folder {check.cwd}", "Mend its `cwd`.")
    program = check.run.split()[0]
    path = os.pathsep.join(
        [*map(str, [*folder.glob("*venv/bin"), *root.glob("*venv/bin")]), os.environ.get("PATH", "")]
    )
    # The shell is asked, since the first word may be one of its own.
    lookup = ["/bin/sh", "-c", f"command -v {shlex.quote(program)}"]
    is_plain = re.fullmatch(r"[\w./-]+", program)
    if is_plain and subprocess.run(lookup, cwd=folder, env={"PATH": path}, capture_output=True, check=False).returncode:
        return Finding(name, "problem", f"{check}: {program} is not on PATH", f"Install {program}, or mend the check.")
    return Finding(name, "ok", str(check))


def _joined(facts: list[str | None]) -> str:
    return ", ".join(filter(None, facts))
