"""The tests that a change adds, and which of them fail without it."""

from aicode.engines.checks import runners
from aicode.engines.checks.edits import TestEdits
from aicode.engines.checks.evidence import CheckEvidence
from aicode.engines.checks.model import Check, Focus
from aicode.engines.processes.waiting import in_thread
from aicode.engines.runs.bench import baseline, check_on
from aicode.engines.runs.judge import Judge, covered


async def try_without_the_change(judge: Judge, check: Check, edits: TestEdits, evidence: CheckEvidence) -> None:
    new_cases = await _new_cases(judge, check, edits, evidence)
    if new := sorted((new_tests(edits, evidence) | new_cases) & evidence.having("passed")):
        commit = await in_thread(edits.without_the_change)
        result = (await check_on(judge.run, check, commit, Focus(tests=new), "new tests, without the change")).result
        passed, failed = result.having("passed"), result.having("failed")
        evidence.vacuous = [test for test in new if test in passed]
        absent_too = result.outcome == "failed" and result.tests is None
        evidence.proving = [test for test in new if test not in passed and (absent_too or covered(test, failed))]


def new_tests(edits: TestEdits, evidence: CheckEvidence) -> set[str]:
    return {test for test in evidence.tests or {} if edits.is_new(*file_and_title(test))}


def file_and_title(test: str) -> tuple[str, str]:
    return test.partition("::")[0], runners.title(test)


async def _new_cases(judge: Judge, check: Check, edits: TestEdits, evidence: CheckEvidence) -> set[str]:
    """A row added to the table of an old test has no name of its own in the diff."""
    edited = set(edits.edited)
    cases = {
        test
        for test in evidence.tests or {}
        if test.partition("::")[0] in edited and not test.endswith(runners.title(test))
    }
    if not cases:
        return set()
    before = await baseline(judge.run, check, judge.base, Focus(files=edits.edited))
    return cases - before.tests.keys() if before.tests else set()
