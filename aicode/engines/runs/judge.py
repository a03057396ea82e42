"""Tells what a change broke from what was broken already, running as little as it can."""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePosixPath

from msgspec.structs import replace

from aicode.engines.checks import runners
from aicode.engines.checks.edits import TestEdits
from aicode.engines.checks.evidence import CheckEvidence
from aicode.engines.checks.model import Check, Focus, Result
from aicode.engines.checks.scope import relevant
from aicode.engines.checks.telling import signature
from aicode.engines.processes.waiting import in_thread
from aicode.engines.runs.bench import baseline, check_on
from aicode.engines.runs.run import Run
from aicode.text import listed

_WORTH_A_RETRY_SECONDS = 60


class Judge:
    def __init__(self, run: Run, base: str) -> None:
        self.run, self.base = run, base
        self.ever_failed: dict[str, set[str]] = defaultdict(set)
        self.has_run_whole = False
        self._flaky: dict[str, set[str]] = defaultdict(set)
        self._edits: dict[str, TestEdits] = {}

    def checks(self, commit: str) -> list[Check]:
        return relevant(self.run.plan.checks, self.run.store.changed_paths(self.base, commit))

    def with_checks(self, found: list[CheckEvidence]) -> list[tuple[Check, CheckEvidence]]:
        checks = {check.name: check for check in self.run.plan.checks}
        return [(checks[evidence.name], evidence) for evidence in found]

    async def test_edits(self, commit: str) -> TestEdits:
        if commit not in self._edits:
            run = self.run
            self._edits[commit] = await in_thread(
                TestEdits, run.store, self.base, commit, run.plan.checks, run.workspace.root
            )
        return self._edits[commit]

    async def assess(self, commit: str, *, whole: bool) -> list[CheckEvidence]:
        """Without `whole`, a runner that can select runs only the tests that have failed, are new or are edited."""
        found = []
        for check in self.checks(commit):
            focus = None
            if not whole and runners.selects(check):
                focus = Focus((await self.test_edits(commit)).test_files, sorted(self.ever_failed[check.name]))
                if focus == Focus():
                    continue
            result = (await check_on(self.run, check, commit, focus)).result
            if result.whole or result.outcome != "no_tests":
                found.append(await self._weigh(check, commit, result))
        self.has_run_whole |= whole
        return found

    async def without_litter(self, commit: str) -> str:
        """An agent that runs the checks leaves their reports behind. A file is litter if they make it afresh."""
        for check in self.checks(commit):
            first = await check_on(self.run, check, commit)
            if first.rewritten:
                tidied = await in_thread(self.run.store.without, commit, first.rewritten)
                second = await check_on(self.run, check, tidied)
                if second.result.outcome == first.result.outcome and set(first.rewritten) <= set(second.created):
                    await self.run.note(
                        f"Left out of the change, as {check.name} writes it: {listed(first.rewritten)}."
                    )
                    commit = tidied
        return commit

    async def _weigh(self, check: Check, commit: str, result: Result) -> CheckEvidence:
        evidence = CheckEvidence(check.name, check.run, result.outcome)
        if result.outcome == "failed":
            weigh = self._weigh_check if result.tests is None else self._weigh_tests
            result = await weigh(check, commit, result, evidence)
        evidence.outcome, evidence.tests, evidence.telling = result.outcome, result.tests, result.telling
        evidence.whole, evidence.seconds = result.whole, result.seconds
        evidence.flaky = sorted(self._flaky[check.name])
        if result.outcome == "failed":
            evidence.signature = hashlib.sha256(ascii(signature(result)).encode()).hexdigest()[:12]
        return evidence

    async def _weigh_check(self, check: Check, commit: str, result: Result, evidence: CheckEvidence) -> Result:
        before = await baseline(self.run, check, self.base)
        if before.outcome == "failed" and before.tests is None:
            evidence.old_failures, evidence.moved = [check.name], signature(before) != signature(result)
            return result
        if result.seconds < _WORTH_A_RETRY_SECONDS:
            again = (await check_on(self.run, check, commit, None, "retry")).result
            if again.outcome == "passed":
                self._flaky[check.name].add(check.name)
                return again
        evidence.broken = [check.name]
        return result

    async def _weigh_tests(self, check: Check, commit: str, result: Result, evidence: CheckEvidence) -> Result:
        failing = result.having("failed")
        self.ever_failed[check.name] |= failing
        before = await baseline(self.run, check, self.base, Focus(tests=sorted(failing)))
        old = _failed_too(failing, before)
        evidence.masked = sorted(old - before.having("failed"))
        if suspects := failing - old:
            again = (await check_on(self.run, check, commit, Focus(tests=sorted(suspects)), "retry")).result
            if result.whole and not again.whole and not suspects <= again.having("failed"):
                # Passing alone is not enough: the change may make one test spoil another.
                again = (await check_on(self.run, check, commit, None, "retry")).result
                if suspects & again.having("failed"):
                    old |= _failed_too(failing, await baseline(self.run, check, self.base))
            if flaky := suspects & again.having("passed"):
                self._flaky[check.name] |= flaky
                failing -= flaky
                tests = (result.tests or {}) | dict.fromkeys(flaky, "passed")
                result = replace(result, tests=tests, outcome="failed" if failing else "passed")
        evidence.old_failures, evidence.broken = sorted(old), sorted(failing - old)
        return result

    def tests_beside(self, commit: str, tests: Collection[str]) -> set[str]:
        """Those of `tests` whose file is named after a file that the change touches."""
        changed = self.run.store.changed_paths(self.base, commit)
        subjects = {_subject(path) for path in changed}
        return {test for test in tests if _subject(test.partition("::")[0]) in subjects}


def covered(test: str, tests: Collection[str]) -> bool:
    """A file that did not load, or was skipped, stands for every test in it."""
    return test in tests or test.partition("::")[0] in tests


def _failed_too(failing: set[str], before: Result) -> set[str]:
    if before.outcome == "failed" and before.tests is None:  # the starting tree did not even build
        return set(failing)
    failed = before.having("failed")
    return {test for test in failing if covered(test, failed)}


def _subject(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0].removeprefix("test_").removesuffix("_test").strip("_")
