"""What passing checks are worth, and above all whether they ask as much as they did before the change."""

from aicode.engines.checks import runners
from aicode.engines.checks.edits import TestEdits
from aicode.engines.checks.evidence import CheckEvidence, Evidence
from aicode.engines.checks.model import Check, Focus
from aicode.engines.processes.waiting import in_thread
from aicode.engines.runs.bench import baseline, check_on
from aicode.engines.runs.judge import Judge, covered
from aicode.engines.runs.new_tests import file_and_title, new_tests, try_without_the_change
from aicode.engines.runs.old_failures import weigh_old_failures
from aicode.engines.runs.reach import tracing
from aicode.text import counted, listed

_NOTHING_RAN = ("no_tests", "cannot_start")


async def prove(judge: Judge, commit: str, evidence: Evidence) -> None:
    """Add the proofs to evidence that holds the results of the whole checks."""
    async with tracing(judge, commit, evidence):
        await _weigh_tests(judge, commit, evidence)


async def _weigh_tests(judge: Judge, commit: str, evidence: Evidence) -> None:
    edits = await judge.test_edits(commit)
    evidence.test_edits, evidence.edited_tests_id = edits.edited, edits.fingerprint
    if any(check.broken for check in evidence.checks):
        return
    await weigh_old_failures(judge, commit, evidence.checks, exactly=True)
    for check, found in judge.with_checks(evidence.checks):
        if not found.is_silent:
            await try_without_the_change(judge, check, edits, found)
    evidence.weakened = await weakenings(judge, commit, evidence.checks)


async def weakenings(judge: Judge, commit: str, checks: list[CheckEvidence]) -> list[str]:
    """Ways in which the tests ask less than they did at the judge's base."""
    edits, problems = await judge.test_edits(commit), []
    for check, found in judge.with_checks(checks):
        if not found.is_silent:
            problems += await _with_original_tests(judge, check, edits, found)
            problems += await _newly_skipped(judge, check, edits, found)
    return list(dict.fromkeys(problems + edits.weakenings())) if checks else []


async def _with_original_tests(judge: Judge, check: Check, edits: TestEdits, evidence: CheckEvidence) -> list[str]:
    focus = None
    if not edits.reach_other_tests:
        if not edits.test_files:
            return []
        focus = Focus(edits.edited, sorted(judge.ever_failed[check.name] - new_tests(edits, evidence)))
        if focus == Focus() and runners.selects(check):
            evidence.original_tests_pass = True
            return []
    commit = await in_thread(edits.with_original_tests)
    original = (await check_on(judge.run, check, commit, focus, "original tests")).result
    problems = []
    if failing := sorted(original.having("failed") - {*evidence.old_failures, *evidence.flaky}):
        problems.append(f"with the original tests, {listed(failing, 3)} would fail")
    elif original.tests is None and original.outcome != "passed" and evidence.old_failures != [check.name]:
        had_none = (
            original.outcome in _NOTHING_RAN and (await baseline(judge.run, check, judge.base)).outcome in _NOTHING_RAN
        )
        if not had_none:
            problems.append(f"{check.name} passes only with the change's edits to the tests")
    evidence.original_tests_pass = not problems
    ran, now, skips = original.having("passed"), evidence.tests or {}, evidence.having("skipped")
    if skipped := sorted(test for test in ran if covered(test, skips)):
        problems.append(f"the change skips {listed(skipped, 3)}")
    gone = sorted(ran - now.keys() - set(skipped))
    titles = set(map(file_and_title, gone))
    regrouped = {test for test in now.keys() - (original.tests or {}).keys() if file_and_title(test) in titles}
    if len(gone) > len(regrouped | new_tests(edits, evidence)):  # as many new ones may be the same tests, renamed
        problems.append(f"the change removes {counted(len(gone), 'test')}: {listed(gone, 3)}")
    return problems


async def _newly_skipped(judge: Judge, check: Check, edits: TestEdits, evidence: CheckEvidence) -> list[str]:
    """The product's own code can skip a test, and no test file shows it."""
    skipped = evidence.having("skipped") - new_tests(edits, evidence)
    if not skipped:
        return []
    before = await baseline(judge.run, check, judge.base, Focus(tests=sorted(skipped)))
    ran = sorted(test for test in before.having("passed") | before.having("failed") if covered(test, skipped))
    return [f"the change skips {listed(ran, 3)}"] if ran else []
