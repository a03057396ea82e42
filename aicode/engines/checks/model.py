"""A check, and what running it showed."""

from typing import Literal

from msgspec import Struct

TestOutcome = Literal["passed", "failed", "skipped"]
Outcome = Literal["passed", "failed", "no_tests", "timeout", "cannot_start"]


class Check(Struct, frozen=True):
    name: str
    run: str
    """A shell command."""
    cwd: str = ""
    """Relative to the top of the repository."""
    paths: list[str] = []
    """Globs. When there are any, the check runs only for a change that touches one."""
    timeout: float = 1800
    junit: str | None = None
    """A JUnit XML report that the command writes, relative to `cwd`."""
    runner: str | None = None
    """The test runner that `run` plainly calls, fixed at the start. It gives results per test, and selects tests."""
    ecosystem: str | None = None
    """python, node, rust or go, for a detected check."""

    def __str__(self) -> str:
        return f"{self.run} (in {self.cwd}/)" if self.cwd else self.run


class Focus(Struct, frozen=True):
    """The tests worth running now. Running more than these is harmless; running fewer is not."""

    files: list[str] = []
    """Test files, relative to the top of the repository. Some may not exist, or belong to another check."""
    tests: list[str] = []
    """Ids from this check's earlier results. Some may not exist in this tree."""


class Result(Struct, frozen=True):
    """One run of one check on one tree."""

    name: str
    outcome: Outcome
    tests: dict[str, TestOutcome] | None = None
    """By id, or None when only the check as a whole can be judged.

    An id is `FILE::NAME`, with FILE relative to the top of the repository, or the package or target where the runner
    names no file. FILE alone stands for a whole file that was skipped or did not load. Ids are the same in every
    workspace and on every tree.
    """
    telling: str = ""
    """The part of the output that explains a failure, or why the check proves nothing."""
    whole: bool = True
    """False when only a focus was run."""
    seconds: float = 0

    def having(self, outcome: TestOutcome) -> set[str]:
        return with_outcome(self.tests, outcome)


def with_outcome(tests: dict[str, TestOutcome] | None, outcome: TestOutcome) -> set[str]:
    return {test for test, result in (tests or {}).items() if result == outcome}


def tally(tests: dict[str, TestOutcome] | None) -> str:
    """Such as "1 failed, 3 passed". Empty when there are no tests."""
    counts = ((len(with_outcome(tests, outcome)), outcome) for outcome in ("failed", "passed", "skipped"))
    return ", ".join(f"{count:,} {outcome}" for count, outcome in counts if count)
