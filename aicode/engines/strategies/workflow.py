"""A workflow: its stages in order, with checks after each edit and refinement after each review."""

from aicode.engines.checks.evidence import Evidence, Review
from aicode.engines.runs import agents
from aicode.engines.runs.inbox import ask_user
from aicode.engines.runs.plan import Plan, Stage
from aicode.engines.runs.prompting import Cue
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Question
from aicode.engines.runs.verifier import Verifier
from aicode.text import clip, counted, listed, one_line


async def carry_out(run: Run, stages: list[Stage] | None = None) -> Evidence:
    """The plan's stages, unless others are given."""
    return await _Workflow(run, stages or run.plan.stages).carry_out()


def first_cue(plan: Plan) -> Cue:
    return Cue(plan.stages[0].task, {"diff": "(the diff)", "checks": "(the checks' results)"})


class _Workflow:
    def __init__(self, run: Run, stages: list[Stage]) -> None:
        self.run, self.verifier = run, Verifier(run)
        self.ahead = _stages_of_turn(run, stages)
        self.has_review = any(stage.task == "review" for stage in stages)
        self.review = run.turn.review
        self.reviews: dict[str, Review] = {}
        """By the checkpoint that each was given."""
        self.writer: str | None = None
        self.reviewer: str | None = None
        self.last = agents.Edited()

    async def carry_out(self) -> Evidence:
        run, verifier = self.run, self.verifier
        try:
            while self.ahead:
                await self._do(self.ahead.pop(0))
            await verifier.settle(self.writer)
        except agents.AgentFailed as failure:
            # With only polish left to do, a change that passed is not held up by a dead agent.
            polishing = self.reviews and not self._has("BLOCK") and not self._next("review")
            if not (polishing and await self._fall_back(str(failure))):
                raise
        if verifier.broken:
            await self._fall_back(f"A later step broke {listed(verifier.broken, 3)}")
        if self.has_review and self.review is None and run.changed_files:
            self.review = Review(missing="this version of the change was not reviewed")
        meant_to_edit = run.plan.edits and (self.writer is not None or run.turn.kind != "task")
        return await verifier.evidence(self.review, self.last.answer, meant_to_edit=meant_to_edit)

    async def _do(self, stage: Stage) -> None:
        run = self.run
        if stage.task == "review":
            await self._review(stage.agent)
        elif stage.task == "refine" and self.has_review:
            if self._has("FIX") and not self._has("BLOCK") and not self.verifier.broken:
                await self._refine(stage)
        else:
            await self._check()
            if stage.task == "approve":
                after = f" to {self.ahead[0].task}" if self.ahead else ""
                so_far = f"{counted(len(run.changed_files), 'file')} changed so far. " if run.changed_files else ""
                await ask_user(run, "approve", Question(f"{so_far}Go on{after}?", yes_or_no=True), no_ends_run=True)
            elif stage.task == "plan":
                await agents.consult(run, "plan", stage.agent)
            elif run.changed_files or not self.last.answer:
                await self._edit(stage)

    async def _edit(self, stage: Stage) -> None:
        values = {"checks": self.verifier.describe(), "message": self.run.turn.clashes}
        values["findings"] = self._findings()
        self.last, self.writer = await agents.edit(self.run, stage.task, stage.agent, values), stage.agent
        self.verifier.new_edit()

    async def _check(self) -> None:
        if self.writer:
            await self.verifier.check()
            await self.verifier.repair(self.writer)

    async def _review(self, agent: str) -> None:
        """Review; while a BLOCK stands and there is a stage to mend it, refine and review again."""
        run, refiner = self.run, self._next("refine")
        await run.catch_up()
        only_talked = self.review and self.writer and run.head == run.turn.start and not run.turn.clashes
        if only_talked or not (run.changed_files or run.state.review_base):
            return
        await self._review_once(agent, is_last=not refiner)
        for _ in range(run.plan.max_iterations):
            if not refiner or not self._has("BLOCK") or self.verifier.broken:
                return
            before = run.head
            await self._refine(refiner)
            await self._review_once(agent, is_last=True)
            if run.head == before or (self.review and self.review.missing):
                return

    async def _review_once(self, agent: str, *, is_last: bool) -> None:
        run, verifier, earlier = self.run, self.verifier, self.review
        reviewed = False

        async def review(checks: str, *, aside: bool = False) -> None:
            nonlocal reviewed
            reply = f"\nThe author replied:\n{clip(self.last.text, 4000)}" if self.last.text else ""
            history = self._findings() and f"\nThe last review found:\n{self._findings()}{reply}\n"
            commit = run.head
            verdict = await agents.review(run, agent, {"checks": checks, "findings": history}, aside=aside)
            if earlier and verdict.missing:  # silence lifts no BLOCK
                verdict = Review(earlier.findings, verdict.missing)
            elif earlier and self.reviewer not in (None, agent):  # one reviewer does not speak for another
                standing = earlier.findings if commit in self.reviews else []
                verdict = Review(standing + verdict.findings, earlier.missing)
            self.review = self.reviews[commit] = verdict
            self.reviewer = agent
            reviewed = True

        # The whole suite waits for the tree that is likely to be the last.
        aside = None if run.replaying else lambda: review("They are still running.", aside=True)
        await verifier.check(whole=is_last, meanwhile=aside)
        if run.replays_next("review"):  # no check is slow in a replay, so the journal says what came next
            await review(verifier.describe())
        if self.writer:
            await verifier.repair(self.writer)
        if not reviewed and not (verifier.broken and self.writer):
            await review(verifier.describe())

    async def _refine(self, stage: Stage) -> None:
        before = self.run.head
        await self._edit(stage)
        if self.review and self.run.head != before:
            self.review = Review(self.review.having("BLOCK", "NIT", "QUESTION"), self.review.missing)

    async def _fall_back(self, why: str) -> bool:
        run = self.run
        if not await self.verifier.fall_back():
            return False
        made = [step for step in run.own_steps if step.edits]
        position = max((n for n, step in enumerate(made) if step.after == run.head), default=0)
        earlier = {step.after for step in made[: position + 1]} | {run.head}
        self.review = next((review for commit, review in reversed(self.reviews.items()) if commit in earlier), None)
        await run.note(f"{one_line(why, 300).rstrip('.')}. The result is the last checkpoint that passed.")
        return True

    def _next(self, task: str) -> Stage | None:
        return next((stage for stage in self.ahead if stage.task == task), None)

    def _has(self, severity: str) -> bool:
        return bool(self.review and self.review.having(severity))

    def _findings(self) -> str:
        return "\n".join(map(str, self.review.findings)) if self.review else ""


def _stages_of_turn(run: Run, stages: list[Stage]) -> list[Stage]:
    turn = run.turn
    if turn.kind == "task" or turn.goes_on or not run.plan.edits:
        return list(stages)
    edits = [step for step in reversed(run.own_steps) if step.edits and step.kind == "agent"]
    taken = [lane.agent for lane in run.state.lanes.values() if lane.taken and lane.head != lane.start]
    writers = [step.agent for step in edits if not taken or step.id > run.state.forget_before] + taken
    writer = [*writers, *(stage.agent for stage in stages if stage.edits)][0]
    reviews = [stage for stage in stages if stage.task == "review"][-1:]
    refines = [stage for stage in stages if stage.task == "refine"][-1:] if reviews else []
    if turn.kind == "follow-up" or turn.clashes:
        return [Stage("redo" if turn.clashes else "follow-up", writer), *reviews, *refines]
    owed = not turn.review or turn.review.missing or turn.review.having("BLOCK")
    return reviews if turn.kind == "recheck" and owed else []
