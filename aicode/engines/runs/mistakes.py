"""Finds, in one line of a run's work, what went wrong and was then put right."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import dropwhile, takewhile
from typing import NamedTuple

import msgspec

from aicode.engines.checks.evidence import Finding
from aicode.engines.checks.model import Result
from aicode.engines.runs.bench import Reading
from aicode.engines.runs.briefing import Answer
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import Step
from aicode.engines.workspace.store import Store

_COMPLAINT = re.compile(r"(?:error|exception)\b|\b(?:assert|panic|expected)", re.IGNORECASE)
_NOISE = re.compile(r"\s*|E\s*(?:\+ +(?:where|and) .*)?|\[…\]")
_Subject = tuple[str, str]
"""A check, and one of its tests or else nothing."""


class Mistake(NamedTuple):
    key: str
    """Names it within its run."""
    subjects: list[str]
    """The tests or the check that failed. Empty for a BLOCK."""
    problem: str
    file: str | None
    made: Step
    fixes: list[Step]
    holds: bool
    """Checks bear the fix out."""


class Line:
    def __init__(self, journal: Journal, store: Store, steps: Sequence[Step], checks: Sequence[str]) -> None:
        self._journal, self._store = journal, store
        self._steps = [step for step in steps if step.status in ("done", "failed")]
        self._edits = [step for step in self._steps if step.edits and step.before != step.after]
        # A check with another label ran on another tree, such as the one before the change.
        self._checks = {label: name for name in checks for label in (name, f"{name} (retry)")}
        self._results: dict[str, list[Result]] = defaultdict(list)
        """By tree, since a tree that comes back is not checked again."""

    async def mistakes(self) -> list[Mistake]:
        if len(self._edits) < 2 or all(step.ok for step in self._steps):
            return []
        for step in self._steps:
            if step.kind == "check" and step.status == "done" and step.name in self._checks:
                result = (await self._journal.result(step, Reading)).result
                self._results[self._store.tree(step.before)].append(result)
        return [*self._broken_checks(), *await self._blocks()]

    def _broken_checks(self) -> list[Mistake]:
        failing: dict[_Subject, tuple[int, str]] = {}
        mended: dict[tuple[str, int, int], list[tuple[str, str]]] = defaultdict(list)
        for now, edit in enumerate(self._edits):
            results = self._results[self._store.tree(edit.after)]
            for (check, test), (since, telling) in list(failing.items()):
                if _passes(results, check, test):
                    mended[check, since, now].append((test, telling))
                    del failing[check, test]
            for result in results:
                for test in sorted(result.having("failed")) or [""] * (result.outcome == "failed"):
                    if not _passes(results, result.name, test):  # or it is flaky
                        failing.setdefault((result.name, test), (now, result.telling))
        return [
            Mistake(
                f"{check}/{self._edits[since].id}/{self._edits[now].id}",
                [test or check for test, _ in tests],
                _complaints(*tests[0]),
                None,
                self._edits[since],
                self._edits[since + 1 : now + 1],
                holds=not any((check, test) in failing for test, _ in tests),
            )
            for (check, since, now), tests in mended.items()
        ]

    async def _blocks(self) -> list[Mistake]:
        found, standing = [], dict[str, tuple[Step, Finding]]()
        for step in (step for step in self._steps if step.kind == "agent" and not step.edits):
            if (findings := (await answer_of(self._journal, step)).findings) is None:
                continue
            blocks = [finding for finding in findings if finding.severity == "BLOCK"]
            standing = {block.text: (step, block) for block in blocks} | standing
            for text, (review, block) in [] if blocks else list(standing.items()):
                earlier = [edit for edit in self._edits if edit.id < review.id]
                fixes = [edit for edit in self._edits if review.id < edit.id < step.id]
                if earlier and fixes:  # a reviewer who only changes its mind teaches nothing
                    results = self._results[self._store.tree(fixes[-1].after)]
                    holds = bool(results) and all(_passes(results, result.name, "") for result in results)
                    found.append(Mistake(f"{review.id}/{text}", [], text, block.file, earlier[-1], fixes, holds))
                    del standing[text]
        return found


async def answer_of(journal: Journal, step: Step) -> Answer:
    with suppress(msgspec.ValidationError):  # a step by hand has none, and a strategy may give its own shape
        return await journal.result(step, Answer)
    return Answer()


def _passes(results: list[Result], check: str, test: str) -> bool:
    """By the last word on it. A test that was deleted or skipped does not pass."""
    for result in reversed([result for result in results if result.name == check]):
        if test in (result.tests or {}):
            return test in result.having("passed")
        if "::" not in test and (result.whole or result.outcome == "passed"):  # the check, or a file that did not load
            return result.outcome == "passed"
    return False


def _complaints(test: str, telling: str) -> str:
    """From the test's own part of the output. In whole lines, so that no secret is cut in two before it is masked."""
    lines = [line for line in telling.split("\n") if not _NOISE.fullmatch(line)]
    name = re.compile(rf"(?<!\w){re.escape(re.split('::| › ', test)[-1])}(?!\w)")
    start = next((number for number, line in enumerate(lines) if test and name.search(line)), 0)
    own = lines[start:]
    marked = takewhile(_is_marked, dropwhile(lambda line: not _is_marked(line), own))
    chosen = [line[1:] for line in marked] or list(filter(_COMPLAINT.search, own))
    return "\n".join(dict.fromkeys(line.strip() for line in chosen[:3] or lines[-3:]))


def _is_marked(line: str) -> bool:
    return line.startswith("E  ")  # as pytest marks an error
