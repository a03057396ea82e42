"""Whether the tests that failed before the change, and still do, cost the verdict."""

import re

from aicode.engines.checks import runners
from aicode.engines.checks.evidence import CheckEvidence
from aicode.engines.checks.model import Check, Focus, Result
from aicode.engines.checks.telling import signature
from aicode.engines.runs.bench import baseline, check_on
from aicode.engines.runs.judge import Judge, covered
from aicode.engines.runs.new_tests import try_without_the_change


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
    edits, pairs = await judge.test_edits(commit), judge.with_checks(found)
    for check, evidence in pairs:
        await try_without_the_change(judge, check, edits, evidence)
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


def _is_named(test: str, task: str) -> bool:
    names = {runners.title(test), test.partition("::")[0].rpartition("/")[2]}
    return any(name in task and re.search(rf"(?<!\w){re.escape(name)}(?!\w|::)", task) for name in names if name)
