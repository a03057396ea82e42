"""Finds, in each line of a run's work, what went wrong and was then put right."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from aicode.engines.checks.evidence import Finding
from aicode.engines.checks.model import Result
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.prompting import Answer
from aicode.engines.runs.showings import complaints, passes, results_by_tree
from aicode.engines.runs.state import Step
from aicode.engines.workspace.store import Store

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


async def mistakes_in(journal: Journal, store: Store, steps: Sequence[Step]) -> list[Mistake]:
    steps = [step for step in steps if step.status in ("done", "failed")]
    if sum(step.edits for step in steps) < 2 or all(step.ok for step in steps):
        return []
    results = await results_by_tree(journal, store, steps)
    lines: dict[object, list[Step]] = defaultdict(list)
    for step in steps:
        lines[step.lane and (step.lane, step.turn)].append(step)  # a lane begins afresh in each turn
    return [mistake for line in lines.values() for mistake in await _Line(journal, store, line, results).mistakes()]


class _Line:
    def __init__(self, journal: Journal, store: Store, steps: list[Step], results: Mapping[str, list[Result]]) -> None:
        """`results` are by tree, since none is checked twice, in whichever lane it comes up."""
        self._journal, self._store, self._steps, self._results = journal, store, steps, results
        self._edits = [step for step in steps if step.edits and step.before != step.after]

    async def mistakes(self) -> list[Mistake]:
        return [*self._broken_checks(), *await self._blocks()]

    def _broken_checks(self) -> list[Mistake]:
        failing: dict[_Subject, tuple[int, str]] = {}
        mended: dict[tuple[str, int, int], list[tuple[str, str]]] = defaultdict(list)
        for now, edit in enumerate(self._edits):
            results = self._results[self._store.tree(edit.after)]
            for (check, test), (since, telling) in list(failing.items()):
                if passes(results, check, test):
                    mended[check, since, now].append((test, telling))
                    del failing[check, test]
            for result in results:
                for test in sorted(result.having("failed")) or [""] * (result.outcome == "failed"):
                    if not passes(results, result.name, test):  # or it is flaky
                        failing.setdefault((result.name, test), (now, result.telling))
        return [
            Mistake(
                f"{check}/{self._edits[since].id}/{self._edits[now].id}",
                [test or check for test, _ in tests],
                complaints(*tests[0]),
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
                    holds = bool(results) and all(passes(results, result.name, "") for result in results)
                    found.append(Mistake(f"{review.id}/{text}", [], text, block.file, earlier[-1], fixes, holds))
                    del standing[text]
        return found


async def answer_of(journal: Journal, step: Step) -> Answer:
    with suppress(msgspec.ValidationError):  # a step by hand has none, and a strategy may give its own shape
        return await journal.result(step, Answer)
    return Answer()
