"""What passing checks are worth: with the tests as they were, without the change, and beside old failures."""

import re

from aicode.engines.checks import runners
from aicode.engines.checks.edits import TestEdits
from aicode.engines.checks.evidence import CheckEvidence, Evidence
from aicode.engines.checks.model import Check, Focus, Result
from aicode.engines.checks.telling import signature
from aicode.engines.processes.waiting import in_thread
from aicode.engines.runs.bench import baseline, check_on
from aicode.engines.runs.judge import Judge, covered
from aicode.text import counted, listed

_NOTHING_RAN = ("no_tests", "cannot_start")


async def prove(judge: Judge, commit: str, evidence: Evidence) -> None:
    """Add the proofs to evidence that holds the results of the whole checks."""
    edits = await judge.test_edits(commit)
    evidence.test_edits, evidence.edited_tests_id = edits.edited, edits.fingerprint
    if any(check.broken for check in evidence.checks):
        return
    await weigh_old_failures(judge, commit, evidence.checks, exactly=True)
    for check, found in _pairs(judge, evidence.checks):
        if not found.is_silent:
            await _without_the_change(judge, check, edits, found)
            evidence.weakened += await _with_original_tests(judge, check, edits, found)
            evidence.weakened += await _newly_skipped(judge, check, edits, found)
    if evidence.checks:
        evidence.weakened = list(dict.fromkeys(evidence.weakened + edits.weakenings()))


async def weigh_old_failures(judge: Judge, commit: str, found: list[CheckEvidence], *, exactly: bool) -> None:
    """They cost the verdict when the task names them, or when no test went from failing to passing."""
    run = judge.run
    if not any(evidence.old_failures for evidence in found):
        return
    known = await run.journal.facts(run.state.project, "known_failure")
    task = "\n".join([run.plan.task, *run.state.messages])
    unknown = {}
    for evidence in found:
        unknown[evidence.name] = [test for test in evidence.old_failures if evidence.known_as(test) not in known]
        # A check that fails as a whole, or a file that did not load, may be hiding a new failure behind the old one.
        hiding = set(unknown[evidence.name]).intersection(evidence.masked if evidence.tests else [evidence.name])
        evidence.costly = [
            test for test in evidence.old_failures if test in hiding or (evidence.tests and _is_named(test, task))
        ]
    doubtful = [evidence for evidence in found if evidence.tests and unknown[evidence.name] and not evidence.costly]
    if doubtful and not await _something_was_fixed(judge, commit, found, exactly=exactly):
        for evidence in doubtful:
            evidence.costly = unknown[evidence.name]


async def _something_was_fixed(judge: Judge, commit: str, found: list[CheckEvidence], *, exactly: bool) -> bool:
    """The cheap ways to find out come first, and the starting tree's whole suite last."""
    edits, pairs = await judge.test_edits(commit), _pairs(judge, found)
    for check, evidence in pairs:
        await _without_the_change(judge, check, edits, evidence)
        likely = judge.tests_beside(commit, evidence.having("passed")) | judge.ever_failed[check.name]
        if likely := likely & evidence.having("passed"):
            _note_fixed(evidence, await baseline(judge.run, check, judge.base, Focus(tests=sorted(likely))))
        if evidence.fixed or (evidence.proving and not await _alters_old_failures(judge, commit, pairs)):
            return True
    if not exactly and any(judge.tests_beside(commit, evidence.old_failures) for evidence in found):
        return False  # the change aimed at this code and its tests still fail, which is reason enough for a repair
    for check, evidence in pairs:
        if evidence.having("passed"):
            _note_fixed(evidence, await baseline(judge.run, check, judge.base))
    return any(evidence.fixed for evidence in found)


async def _alters_old_failures(judge: Judge, commit: str, pairs: list[tuple[Check, CheckEvidence]]) -> bool:
    """Then the change reached them and got them wrong, and tests of the agent's own writing cannot outvote that."""
    for check, evidence in pairs:
        if evidence.tests and evidence.old_failures:
            focus = Focus(tests=evidence.old_failures)
            before = await check_on(judge.run, check, judge.base, focus, "before the change")
            after = await check_on(judge.run, check, commit, focus, "old failures")
            if signature(before.result) != signature(after.result):
                return True
    return False


def _note_fixed(evidence: CheckEvidence, before: Result) -> None:
    failed = before.having("failed")
    evidence.fixed = sorted(test for test in evidence.having("passed") if covered(test, failed))


async def _without_the_change(judge: Judge, check: Check, edits: TestEdits, evidence: CheckEvidence) -> None:
    new_cases = await _new_cases(judge, check, edits, evidence)
    if new := sorted((_new_tests(edits, evidence) | new_cases) & evidence.having("passed")):
        commit = await in_thread(edits.without_the_change)
        result = (await check_on(judge.run, check, commit, Focus(tests=new), "new tests, without the change")).result
        passed, failed = result.having("passed"), result.having("failed")
        evidence.vacuous = [test for test in new if test in passed]
        absent_too = result.outcome == "failed" and result.tests is None
        evidence.proving = [test for test in new if test not in passed and (absent_too or covered(test, failed))]


async def _with_original_tests(judge: Judge, check: Check, edits: TestEdits, evidence: CheckEvidence) -> list[str]:
    focus = None
    if not edits.reach_other_tests:
        if not edits.test_files:
            return []
        focus = Focus(edits.edited, sorted(judge.ever_failed[check.name] - _new_tests(edits, evidence)))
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
    titles = set(map(_file_and_title, gone))
    regrouped = {test for test in now.keys() - (original.tests or {}).keys() if _file_and_title(test) in titles}
    if len(gone) > len(regrouped | _new_tests(edits, evidence)):  # as many new ones may be the same tests, renamed
        problems.append(f"the change removes {counted(len(gone), 'test')}: {listed(gone, 3)}")
    return problems


async def _newly_skipped(judge: Judge, check: Check, edits: TestEdits, evidence: CheckEvidence) -> list[str]:
    """The product's own code can skip a test, and no test file shows it."""
    skipped = evidence.having("skipped") - _new_tests(edits, evidence)
    if not skipped:
        return []
    before = await baseline(judge.run, check, judge.base, Focus(tests=sorted(skipped)))
    ran = sorted(test for test in before.having("passed") | before.having("failed") if covered(test, skipped))
    return [f"the change skips {listed(ran, 3)}"] if ran else []


def _new_tests(edits: TestEdits, evidence: CheckEvidence) -> set[str]:
    tests = evidence.tests or {} if edits.test_files else {}
    return {test for test in tests if edits.is_new(*_file_and_title(test))}


def _file_and_title(test: str) -> tuple[str, str]:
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


def _pairs(judge: Judge, found: list[CheckEvidence]) -> list[tuple[Check, CheckEvidence]]:
    checks = {check.name: check for check in judge.run.plan.checks}
    return [(checks[evidence.name], evidence) for evidence in found]


def _is_named(test: str, task: str) -> bool:
    names = {runners.title(test), test.partition("::")[0].rpartition("/")[2]}
    return any(name in task and re.search(rf"(?<!\w){re.escape(name)}(?!\w|::)", task) for name in names if name)
