"""Runs one check on one tree."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from aicode.engines.checks import runners
from aicode.engines.checks.model import Check, Focus, Outcome, Result
from aicode.engines.checks.runners.base import Runner
from aicode.engines.checks.runners.ids import COVERAGE, Tests, portable
from aicode.engines.checks.telling import Digest
from aicode.engines.processes import child
from aicode.engines.processes.waiting import in_thread
from aicode.text import duration, plain

OnOutput = Callable[[str], Awaitable[None]]

_LONGEST_LINE = 1 << 20
_NOT_INSTALLED = re.compile(
    r"^\S*python[\d.]*: No module named (pytest|coverage)$|^npm (error|ERR!) (Missing script|code ENOENT)"
    r'|ERR_PNPM_NO_(SCRIPT|IMPORTER_MANIFEST_FOUND)|^error Command ".*" not found|^error: Failed to spawn: '
    r"|^make: \*\*\* (No rule to make target [`'][^']*'\.  Stop|\[.*\] Error 12[67]$)"
    r"|^sh: .*not found\n\s*ELIFECYCLE",
    re.MULTILINE,
)
_NONE_RAN = re.compile(r"^(=+ )?no tests ran in |^Ran 0 tests in ", re.MULTILINE)
_SOME_RAN = re.compile(r"\b[1-9]\d* (passed|passing|failed)|^Ran [1-9]|^(ok|PASS)\b|^[#ℹ] pass [1-9]", re.MULTILINE)


class _Output:
    """Hands a command's output on in whole lines, and remembers only what the result needs."""

    def __init__(self, runner: Runner, on_output: OnOutput | None) -> None:
        self._runner, self._on_output, self._rest = runner, on_output, ""
        self.digest = Digest(runner.root, runner.scratch)
        self.none_ran = self.some_ran = False

    async def show(self, text: str) -> None:
        if text and self._on_output:
            await self._on_output(text)

    async def feed(self, text: str, last: bool = False) -> None:
        *lines, self._rest = (self._rest + text).split("\n")
        if self._rest and (last or len(self._rest) > _LONGEST_LINE):
            lines.append(self._rest)
            self._rest = ""
        clean = plain("\n".join(lines)).split("\n") if lines else []
        shown = "".join(self._runner.read(f"{line}\n") for line in clean)
        self.none_ran = self.none_ran or (" test" in shown and bool(_NONE_RAN.search(shown)))
        self.some_ran = self.some_ran or bool(_SOME_RAN.search(shown))
        self.digest.feed(shown)
        await self.show(shown)


async def execute(
    check: Check,
    root: Path,
    env: Mapping[str, str],
    scratch: Path,
    focus: Focus | None = None,
    on_output: OnOutput | None = None,
) -> Result:
    """`root` is the top of the workspace, and `scratch` an empty folder outside it."""
    started = time.monotonic()
    runner = runners.for_run(check, root, scratch)
    selection = runner.select(focus, env) if focus else None
    whole = selection is None

    def result(outcome: Outcome, tests: Tests | None, *telling: str) -> Result:
        return Result(check.name, outcome, tests, "\n".join(filter(None, telling)), whole, time.monotonic() - started)

    if selection == {}:
        return result("no_tests", {}, "None of the chosen tests belong to this check.")
    if not runner.cwd.is_dir():
        return result("cannot_start", None, f"There is no folder {check.cwd}.")
    command = runner.prepare(selection, env)
    if check.ecosystem == "node":
        env = {"CI": "true", **env}  # or many a test script would stay to watch for changes
    output = _Output(runner, on_output)
    await output.show(f"$ {command}\n")
    exit_code = await _run(command, runner.cwd, env, check.timeout, output)
    if exit_code is None:
        return result("timeout", None, f"Stopped after {duration(check.timeout)}.", output.digest.text())
    tests = await in_thread(runner.report, exit_code) if 0 <= exit_code < 126 else None
    tests = tests and portable(tests, runner.root)
    if tests is not None and runner.raised and exit_code:
        # Part of a suite cannot be expected to reach the coverage of the whole.
        tests |= dict.fromkeys(runner.raised if whole else runner.raised - {COVERAGE}, "failed")
        exit_code = 0
    outcome, tests, reason = _judge(check, exit_code, tests, output)
    return result(outcome, tests, reason, "" if outcome == "passed" else output.digest.text())


async def _run(command: str, cwd: Path, env: Mapping[str, str], seconds: float, output: _Output) -> int | None:
    """The exit code, or None when time ran out."""
    deadline = asyncio.get_running_loop().time() + seconds
    exit_code = None
    async with child.start(["/bin/sh", "-c", command], cwd=cwd, env=env) as process:
        while True:
            try:
                async with asyncio.timeout_at(deadline if process.exit_code is None else None):
                    chunks = await process.read()
            except TimeoutError:
                if process.exit_code is None:
                    break
                continue
            if not chunks:
                exit_code = process.exit_code
                break
            await output.feed("".join(text for _, text in chunks))
    await output.feed("", last=True)
    return exit_code


def _judge(check: Check, exit_code: int, tests: Tests | None, output: _Output) -> tuple[Outcome, Tests | None, str]:
    outcomes = set((tests or {}).values())
    if "failed" in outcomes:
        return "failed", tests, ""
    if tests is not None and "passed" not in outcomes and exit_code in (0, 5):  # 5 is Python's "no tests"
        return "no_tests", tests, "Every test was skipped." if tests else "No tests were found."
    if exit_code in (126, 127) or (exit_code and not output.some_ran and _NOT_INSTALLED.search(output.digest.text())):
        return "cannot_start", None, "The command could not start."
    if tests is None and exit_code in (0, 5) and output.none_ran and not output.some_ran:
        return "no_tests", None, "No tests were found."
    if exit_code:
        ending = f"was ended by signal {-exit_code}" if exit_code < 0 else f"exited with code {exit_code}"
        return "failed", None, f"The command {ending}{', though no test failed' if tests else ''}."
    if tests is None and (check.runner or check.junit):
        return "no_tests", None, f"The command exited without a finished report from {check.runner or check.junit}."
    return "passed", tests, ""
