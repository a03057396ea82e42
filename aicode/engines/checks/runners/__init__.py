"""Test runners that give results per test, and can run a part of a suite."""

from pathlib import Path

from msgspec.structs import replace

from aicode.engines.checks.model import Check
from aicode.engines.checks.runners.base import Runner
from aicode.engines.checks.runners.cargo import Cargo
from aicode.engines.checks.runners.command import Command, parse
from aicode.engines.checks.runners.go import Go
from aicode.engines.checks.runners.ids import title
from aicode.engines.checks.runners.jest import Jest
from aicode.engines.checks.runners.junit import JUnit
from aicode.engines.checks.runners.node import Node
from aicode.engines.checks.runners.pytest import Pytest
from aicode.engines.checks.runners.unittest import Unittest
from aicode.engines.checks.runners.vitest import Vitest

__all__ = ["for_run", "recognise", "selects", "title"]

_RUNNERS: dict[str, type[Runner]] = {
    "pytest": Pytest,
    "unittest": Unittest,
    "jest": Jest,
    "vitest": Vitest,
    "node": Node,
    "go": Go,
    "cargo": Cargo,
}


def recognise(check: Check, root: Path) -> Check:
    """The check with its `runner` filled in, or None there when the command is more than a plain call of one."""
    command = _command(check, root)
    return replace(check, runner=command.runner if command else None)


def selects(check: Check) -> bool:
    """Whether a focus is worth giving. `Result.whole` says whether one particular focus could be kept to."""
    return check.runner in _RUNNERS


def for_run(check: Check, root: Path, scratch: Path) -> Runner:
    command = _command(check, root) if check.runner else None
    if command and command.runner == check.runner:
        return _RUNNERS[command.runner](check, root, scratch, command)
    # A package script that no longer calls its runner still owes that runner's report.
    return (JUnit if check.junit and not check.runner else Runner)(check, root, scratch, Command())


def _command(check: Check, root: Path) -> Command | None:
    command = parse(check.run, root / check.cwd)
    return command if command and command.runner in _RUNNERS and _RUNNERS[command.runner].accepts(command) else None
