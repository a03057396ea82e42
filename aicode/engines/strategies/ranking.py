"""Ranks a race's candidates: by the checks, by each other's tests, by their reviews, then by size."""

import re
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from aicode.engines.checks import runners
from aicode.engines.checks.evidence import Evidence, Review
from aicode.engines.checks.model import Focus, Result
from aicode.engines.processes.waiting import in_thread, together
from aicode.engines.runs.bench import check_on
from aicode.engines.runs.judge import Judge
from aicode.engines.runs.run import Run
from aicode.engines.runs.scenes import Candidate, Mark, Standings

_VERDICTS = ("verified", "unverified", "answered", "failed")
_CRITERIA: dict[str, Callable[[Candidate], tuple[float, ...]]] = {
    "it does best in the project's checks": lambda it: (_VERDICTS.index(it.checks), it.broken, it.still_failing),
    "it does best in the others' new tests": lambda it: (it.rival_failures,),
    "its review is the best": lambda it: _objections(it.review or Review()),
    "its diff is the smallest": lambda it: (it.lines,),
    "it brings the most tests": lambda it: (-len(it.new_tests),),
}
_DIED = re.compile(r"Fatal Python error|\bSIG[A-Z]{3,4}\b|\bsignal\b|^panic: |stack overflow|out of memory", re.M)
_NO_SUCH_NAME = re.compile(r"ImportError|ModuleNotFoundError|AttributeError: module |is not a function")


async def rank(finished: Mapping[Run, Evidence], first: Run | None = None) -> Standings:
    """With `first`, that one leads, and no more tests are run."""
    candidates = {lane: await _candidate(lane, finished[lane]) for lane in sorted(finished, key=lambda it: it.lane)}
    if not first:
        contenders = [lane for lane in finished if lane.changed_files and not candidates[lane].broken]
        await together(_try_rivals_tests(lane, candidates[lane], finished) for lane in contenders)
    order = sorted(
        candidates, key=lambda lane: (lane is not first, [by(candidates[lane]) for by in _CRITERIA.values()])
    )
    best, *others = ranked = [candidates[lane] for lane in order]
    if first or not others:
        return Standings(ranked, "it was the first to be verified" if first else "no other finished")
    reasons = (reason for reason, by in _CRITERIA.items() if by(best) != by(others[0]))
    return Standings(ranked, next(reasons, f"nothing tells it from {others[0].lane}"))


async def _candidate(lane: Run, evidence: Evidence) -> Candidate:
    tests = set((await Judge(lane, lane.state.base).test_edits(lane.head)).test_files)
    sizes = await in_thread(lane.store.sizes, lane.state.base, lane.head)
    verdict, reason = replace(evidence, review=None).verdict()
    return Candidate(
        lane=lane.lane,
        agent=lane.record.agent,
        commit=lane.head,
        checks=verdict,
        reason=reason,
        broken=sum(len(check.broken) for check in evidence.checks),
        still_failing=sum(len(check.old_failures) for check in evidence.checks),
        new_tests=[test for check in evidence.checks for test in check.proving + check.vacuous],
        review=evidence.review,
        lines=sum(size for path, size in sizes.items() if path not in tests),
        answer=evidence.answer,
        heard=lane.heard,
    )


async def _try_rivals_tests(lane: Run, candidate: Candidate, finished: Mapping[Run, Evidence]) -> None:
    judge = Judge(lane, lane.state.base)
    for rival in sorted(finished.keys() - {lane}, key=lambda it: it.lane):
        for check, evidence in judge.with_checks(finished[rival].checks):
            if tests := sorted(evidence.proving + evidence.vacuous):
                commit = await in_thread((await judge.test_edits(rival.head)).put_on, lane.head)
                result = (await check_on(lane, check, commit, Focus(tests=tests), f"tests of {rival.lane}")).result
                candidate.rival_tests.setdefault(rival.lane, {}).update({test: _mark(test, result) for test in tests})


def _mark(test: str, result: Result) -> Mark:
    """A test that asks for a name which only its own author chose has not loaded either."""
    outcome = (result.tests or {}).get(test)
    if not outcome and (result.outcome == "timeout" or _DIED.search(result.telling)):
        return "failed"
    if outcome != "failed":
        return "passed" if outcome == "passed" else "not_loaded"
    title = re.escape(runners.title(test))
    # The first error after the test's name, be that a heading or a line of the summary.
    error = re.search(rf"(?<!\w){title}(?!\w)(?s:.*?)(\b\w*(Error|Exception)\b.*|\nE +assert)", result.telling)
    return "not_loaded" if error and _NO_SUCH_NAME.search(error[1]) else "failed"


def _objections(review: Review) -> tuple[float, ...]:
    return len(review.having("BLOCK")), bool(review.missing), len(review.having("FIX"))
