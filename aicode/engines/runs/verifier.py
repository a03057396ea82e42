"""Checks a strategy's work as it goes, has failures repaired, and gathers the evidence for the final tree."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import chain

from aicode.engines.checks.evidence import CheckEvidence, Evidence, Review
from aicode.engines.processes.waiting import in_thread, to_the_end
from aicode.engines.runs import agents
from aicode.engines.runs.bench import baseline
from aicode.engines.runs.installs import install_dependencies
from aicode.engines.runs.judge import Judge
from aicode.engines.runs.leaks import Leaks
from aicode.engines.runs.old_failures import weigh_old_failures
from aicode.engines.runs.proof import prove, weakenings
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Lane
from aicode.engines.workspace.manifests import is_manifest
from aicode.engines.workspace.paths import within
from aicode.text import listed


class Verifier:
    def __init__(self, run: Run, base: str = "") -> None:
        """What fails now and did not at `base` is broken. That is the run's snapshot, unless given."""
        self._run = run
        self._judge = Judge(run, base or (run.state.base if run.plan.edits else run.state.review_base))
        self.found: list[CheckEvidence] = []
        """What the checks last showed."""
        self._leaks = Leaks()
        self._sound: dict[str, list[CheckEvidence]] = {}
        """The checkpoints that broke nothing, since the user's latest message or edit."""
        self._heard = run.heard
        self._repaired: set[tuple[str, ...]] = set()
        self._tried_old_failures = False
        self._rounds = 0
        self._checked_whole = ""

    @property
    def broken(self) -> list[str]:
        return [test for evidence in self._all for test in evidence.broken]

    @property
    def _all(self) -> list[CheckEvidence]:
        return self.found + self._leaks.as_checks

    @property
    def _taken(self) -> list[Lane]:
        return [] if self._run.lane else [lane for lane in self._run.state.lanes.values() if lane.taken]

    async def check(self, *, whole: bool = False, meanwhile: Callable[[], Awaitable[object]] | None = None) -> None:
        """The first call runs everything; later ones only what could have changed, unless `whole`.

        If that turns out slow, `meanwhile` is done alongside it. It must keep out of the workspace.
        """
        run = self._run
        await run.catch_up()
        await install_dependencies(run)
        checking = asyncio.create_task(self._assess(whole=whole))
        try:
            await asyncio.wait([checking], timeout=run.plan.slow_checks)
            if meanwhile and not checking.done():
                await meanwhile()
            await checking
        finally:
            checking.cancel()
            await to_the_end(asyncio.wait([checking]))

    async def repair(self, agent: str) -> None:
        """Hand failures back until they are gone, the rounds are spent, or a failure repeats."""
        while self._rounds < self._run.plan.max_iterations and (failures := await self._worth_repairing()):
            self._rounds += 1
            await agents.edit(self._run, "repair", agent, {"failures": _explain_all(failures)})
            await self.check()

    async def objections(self) -> str:
        """What is broken, and just once, any old failure that would cost the verdict."""
        return _explain_all(await self._worth_repairing() or [evidence for evidence in self._all if evidence.broken])

    async def check_for_merging(self) -> None:
        """Others will build on this tree, so a check that it silences is broken too."""
        await self.check(whole=True)
        for check, evidence in self._judge.with_checks(self.found):
            if evidence.is_silent and (await baseline(self._run, check, self._judge.base)).outcome == "passed":
                evidence.broken = [check.name]

    async def weakenings(self) -> list[str]:
        return await weakenings(self._judge, self._run.head, self.found)

    def new_edit(self) -> None:
        self._rounds = 0

    async def settle(self, agent: str | None) -> None:
        """Make sure that the whole checks have run on the tree that the strategy ends with."""
        await self.check()
        while True:
            if agent:
                await self.repair(agent)
            if self.broken or self._checked_whole == self._run.head:
                return
            await self.check(whole=True)

    async def fall_back(self) -> bool:
        """Go back to the latest checkpoint that broke nothing, but never to before the user's latest message."""
        run, before = self._run, (self._run.head, self.found, self._leaks)
        for commit in reversed(list(self._sound) if self._heard == run.heard else []):
            run.head = commit
            await self._assess(whole=True)
            if not self.broken:
                return True
        run.head, self.found, self._leaks = before
        return False

    async def evidence(self, review: Review | None, answer: str, *, meant_to_edit: bool) -> Evidence:
        run = self._run
        changed = bool(run.changed_files)
        evidence = Evidence(changed, meant_to_edit, answer, self.found, review)
        evidence.unfinished = "" if run.turn.goes_on else run.turn.unfinished
        evidence.leaks = self._leaks.found
        if changed:
            await prove(self._judge, run.head, evidence)
            evidence.weakened += self._leaks.excused + [text for lane in self._taken for text in lane.caveats]
            evidence.accepted_by = run.state.accepted.get(evidence.terms, "")
            evidence.doubts = [*run.workspace.surroundings.doubts, *self._outside_writes()]
        return evidence

    def describe(self) -> str:
        """The latest results, for a prompt."""
        return _explain_all(self.found) or "No checks have run on this tree."

    async def _assess(self, *, whole: bool) -> None:
        run = self._run
        if not run.store.changes(self._judge.base, run.head) and not self._sound:
            self.found, self._leaks, self._checked_whole = [], Leaks(), run.head
            return
        if whole := whole or not self._judge.has_run_whole or self._checked_whole == run.head:
            run.head = self._checked_whole = await self._judge.without_litter(run.head) if run.plan.edits else run.head
        self.found = await self._judge.assess(run.head, whole=whole)
        self._leaks = await in_thread(Leaks.between, run.store, self._judge.base, run.head)
        if self._heard != run.heard or any(step.kind == "manual" and step.after == run.head for step in run.own_steps):
            self._sound.clear()  # going back would drop what the user asked for, or did
            self._heard = run.heard
        self._sound.pop(run.head, None)
        for evidence in self.found:
            evidence.count_regressions(chain.from_iterable(self._sound.values()))
        if not self.broken:
            self._sound[run.head] = self.found

    async def _worth_repairing(self) -> list[CheckEvidence]:
        failures = [evidence for evidence in self._all if evidence.broken or evidence.moved]
        if not failures and not self._tried_old_failures and all(evidence.whole for evidence in self.found):
            await weigh_old_failures(self._judge, self._run.head, self.found, exactly=False)
            failures = [evidence for evidence in self.found if evidence.costly]
        self._tried_old_failures |= any(evidence.costly or evidence.moved for evidence in failures)
        failure = tuple(evidence.signature for evidence in failures)
        if failure in self._repaired and (self._rounds or not self.broken):
            return []
        self._repaired.add(failure)
        return failures

    def _outside_writes(self) -> list[str]:
        run = self._run
        outside = sorted({path for place in [run.place, *self._taken] for path in place.outside})
        nested = run.workspace.surroundings.nested
        if any(map(is_manifest, run.changed_files)):  # an install is the likely writer, and the user can repeat it
            outside = [path for path in outside if within(path, nested)]
        return [f"the checks saw edits that the change cannot carry: {listed(outside, 3)}"] if outside else []


def _explain_all(found: list[CheckEvidence]) -> str:
    return "\n\n".join(map(_explain, found))


def _explain(evidence: CheckEvidence) -> str:
    scope = "" if evidence.whole else ", on the failing, new and edited tests"
    lines = [f"{evidence.name} (`{evidence.command}`): {evidence.outcome.replace('_', ' ')}{scope}"]
    if evidence.broken and evidence.tests:
        lines.append(f"Failing with this change: {listed(evidence.broken, 20)}")
    if evidence.old_failures:
        lines.append(f"Failing before the change too: {listed(evidence.old_failures, 20)}")
    return "\n".join(filter(None, [*lines, evidence.telling if evidence.outcome != "passed" else ""]))
