"""What is known about a result, and the status that follows from it."""

import hashlib
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from aicode.engines.checks.model import Outcome, TestOutcome, with_outcome
from aicode.text import counted, listed, one_line

Verdict = Literal["verified", "unverified", "answered", "failed"]
SEVERITIES = ("BLOCK", "FIX", "NIT", "QUESTION")


class Finding(Struct):
    severity: str
    text: str
    file: str | None = None
    line: int | None = None

    def __post_init__(self) -> None:
        self.severity = self.severity.strip().upper()
        if self.severity not in SEVERITIES:
            raise ValueError("unknown severity")

    def __str__(self) -> str:
        place = f" {self.file}{f':{self.line}' if self.line else ''}" if self.file else ""
        return f"{self.severity}{place}: {self.text}"


class Review(Struct, frozen=True):
    findings: list[Finding] = []
    """Those that are still open."""
    missing: str = ""
    """Why there is no verdict, when one is owed."""

    def having(self, *severities: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity in severities]


class CheckEvidence(Struct):
    """For a check that gives no results per test, its own name stands in the lists."""

    name: str
    command: str
    outcome: Outcome
    tests: dict[str, TestOutcome] | None = None
    telling: str = ""
    whole: bool = True
    seconds: float = 0
    signature: str = ""
    """Equal for the same failure."""
    broken: list[str] = []
    """They fail, and did not before the change."""
    old_failures: list[str] = []
    masked: list[str] = []
    """The old failures that could not even run before the change."""
    costly: list[str] = []
    """The old failures that cost the verdict."""
    moved: bool = False
    """It failed before the change too, but in another way."""
    fixed: list[str] = []
    """Old tests seen to fail before the change, that pass now."""
    flaky: list[str] = []
    proving: list[str] = []
    """New tests that fail without the change."""
    vacuous: list[str] = []
    """New tests that pass either way."""
    original_tests_pass: bool | None = None
    """None when the change leaves the tests and their configuration alone."""

    @property
    def is_silent(self) -> bool:
        return self.outcome not in ("passed", "failed")

    def having(self, outcome: TestOutcome) -> set[str]:
        return with_outcome(self.tests, outcome)

    def count_regressions(self, found: Iterable["CheckEvidence"]) -> None:
        """What an earlier step of the run had passing is broken now, though it also failed at the start."""
        for earlier in (each for each in found if each.name == self.name):
            if self.tests and not self.is_silent:
                passed = earlier.having("passed")
                self.broken += [test for test in self.old_failures if test in passed]
                self.old_failures = [test for test in self.old_failures if test not in passed]
            elif self.outcome != "passed" and earlier.outcome == "passed":
                self.broken, self.old_failures = [self.name], []

    def known_as(self, failure: str) -> str:
        """How an accepted failure is remembered. A whole check is known to fail only in this one way."""
        return failure if self.tests else f"{self.command} failing as {self.signature}"


class Reach(Struct, frozen=True):
    """What the code graph says of the change. It is advice, and has no part in the verdict."""

    callers: dict[str, list[str]] = {}
    """For each changed symbol, its callers outside the tests."""
    untested: list[str] = []
    """Changed functions to which no chain of uses leads from a test."""
    missing: str = ""
    """Why some or all of this is not known."""


class Evidence(Struct):
    changed: bool = False
    meant_to_edit: bool = True
    answer: str = ""
    checks: list[CheckEvidence] = []
    review: Review | None = None
    """None when the workflow has no review."""
    test_edits: list[str] = []
    """Files of the starting tree's tests and test configuration that the change edits."""
    weakened: list[str] = []
    """Ways in which the tests ask less than they did. Each needs the user's word."""
    edited_tests_id: str = ""
    """Differs when the edits to tests do."""
    doubts: list[str] = []
    """Anything else that keeps the checks from being proof."""
    accepted_by: str = ""
    leaks: list[Finding] = []
    """A BLOCK for each secret that the change adds."""
    unfinished: str = ""
    """Why this is only a part of the task."""
    reach: Reach | None = None
    """None when no source code changed, other than tests."""

    @property
    def can_accept(self) -> bool:
        return not self.accepted_by and bool(self.weakened or any(check.costly for check in self.checks))

    @property
    def terms(self) -> str:
        """What the user's word covers. It holds for a later result only if this is the same."""
        costly = [check.known_as(test) for check in self.checks for test in check.costly]
        return hashlib.sha256(ascii((self.weakened, self.edited_tests_id, costly)).encode()).hexdigest()[:16]

    def verdict(self) -> tuple[Verdict, str]:
        if refuted := self._refutation():
            return "failed", refuted
        if self.changed:
            unproven = self.unproven()
            return ("unverified", "; ".join(unproven)) if unproven else ("verified", "")
        if self.unfinished:
            return "failed", self.unfinished
        if self.meant_to_edit and not self.answer:
            return "failed", "the agent changed nothing and gave no answer"
        if not self.meant_to_edit and self.review and self.review.missing:
            return "failed", self.review.missing
        return "answered", ""

    def unproven(self) -> list[str]:
        reasons = [self.unfinished] if self.unfinished else []
        reasons += [] if self.checks else ["no check covers this change"]
        for check in self.checks:
            if check.is_silent:
                reasons.append(f"{check.name} proves nothing ({one_line(check.telling.partition(chr(10))[0], 100)})")
            elif check.costly and not self.accepted_by:
                reasons.append(f"failed before the change and still fails: {listed(check.costly, 3)}")
        if self.review and self.review.missing:
            reasons.append(self.review.missing)
        return reasons + ([] if self.accepted_by else self.weakened) + self.doubts

    def _refutation(self) -> str:
        if broken := [test for check in self.checks for test in check.broken]:
            return f"the change breaks {listed(broken, 3)}"
        if blocks := self.leaks + (self.review or Review()).having("BLOCK"):
            return f"{counted(len(blocks), 'open BLOCK')}: {one_line(blocks[0].text, 120)}"
        return ""
