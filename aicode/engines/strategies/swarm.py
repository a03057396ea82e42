"""A swarm: a goal split into tasks. Each works in a lane once what it needs is merged, and is merged with checks."""

import asyncio
from itertools import cycle

from msgspec.structs import replace

from aicode.config import templates
from aicode.engines.checks.evidence import Evidence, Review
from aicode.engines.processes.waiting import together
from aicode.engines.runs import agents, lanes
from aicode.engines.runs.installs import install_dependencies
from aicode.engines.runs.options import Swarm
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.prompting import Answer, Cue
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Lane
from aicode.engines.runs.tasks import PERSPECTIVES, Task, Tasks
from aicode.engines.runs.verifier import Verifier
from aicode.engines.strategies import splitting, workflow
from aicode.engines.strategies.merging import Unmerged, merge_back
from aicode.text import clip, counted, listed, one_line

_REVIEWING = ("reviewer", "verifier")
_REPORTING = ("implement", "answer", "review")
_MAY_FIND_NOTHING = ("security", "performance")


async def carry_out(run: Run) -> Evidence:
    turn, state = run.turn, run.state
    if turn.kind == "rewind":
        _follow_rewind(run)
    work_is_left = not state.lanes or any(not lane.taken or lane.turn == turn.number for lane in state.lanes.values())
    if turn.kind != "task" and not (turn.goes_on and work_is_left):
        evidence = await workflow.carry_out(run, [next(stage for stage in run.plan.stages if stage.edits)])
    elif isinstance(plan := await splitting.split(run), Tasks):
        evidence = await _Swarm(run, plan.tasks).carry_out()
    else:
        return Evidence(unfinished=plan)
    undone = [f"{name} ({lane.status})" for name, lane in state.lanes.items() if not lane.taken]
    total = counted(len(state.lanes), "task")
    if undone or turn.kind == "rewind":
        evidence.unfinished = f"{len(undone)} of {total} not done: {listed(undone)}" * bool(undone)
    return evidence


def first_cue(plan: Plan) -> Cue:
    if not (tasks := plan.options(Swarm).tasks):
        return splitting.CUE
    return Cue("implement", {"task": _part(plan, tasks[0], "")})


class _Swarm:
    def __init__(self, run: Run, tasks: list[Task]) -> None:
        options = run.plan.options(Swarm)
        self._run, self._tasks, self._lanes = run, tasks, run.state.lanes
        self._workers = asyncio.Semaphore(options.workers)
        self._settled = {task.name: asyncio.Event() for task in tasks}
        self._reviewer = next(stage for stage in run.plan.stages if stage.task == "review")
        writers = cycle(stage for stage in run.plan.stages if stage.edits)
        self._writers = {task.name: next(writers) for task in tasks}

    async def carry_out(self) -> Evidence:
        run = self._run
        under_way = any(lane.start and lane.turn == run.turn.number for lane in self._lanes.values())
        await run.catch_up(only_replay=under_way)  # later edits by hand wait for the join
        start, run.head = run.head, run.turn.merged or run.head
        await lanes.declare(run, {task.name: self._lane_for(task) for task in self._tasks})
        await together(map(self._see_to, self._tasks))
        merged = [name for name, lane in self._lanes.items() if lane.taken]
        run.heard = max([run.heard, *(step.heard for step in run.steps if step.edits and step.lane in merged)])
        await lanes.join(run, "join", start, run.head, f"{len(merged)} of {counted(len(self._tasks), 'task')} merged")
        verifier = Verifier(run)
        # With tasks undone, what still fails may be theirs to mend.
        await verifier.settle(self._writers[merged[0]].agent if len(merged) == len(self._tasks) else None)
        answer = "" if run.changed_files else await self._reports(merged)
        return await verifier.evidence(await self._review(), answer, meant_to_edit=True)

    def _lane_for(self, task: Task) -> Lane:
        stage = self._reviewer if task.perspective in _REVIEWING else self._writers[task.name]
        return Lane(agent=stage.agent, role=str(task.perspective))

    async def _see_to(self, task: Task) -> None:
        run, record = self._run, self._lanes[task.name]
        for need in task.waits_for:
            await self._settled[need].wait()
        if undone := [need for need in task.waits_for if not self._lanes[need].taken]:
            await lanes.mark(run.in_lane(task.name), "blocked", f"it needs {listed(undone)}")
        elif not record.taken and record.status != "failed":
            writer = self._writers[task.name]
            stages = [self._reviewer, replace(writer, task="refine")] if task.perspective in _REVIEWING else [writer]
            plan = replace(run.plan, task=_part(run.plan, task, await self._reports(task.waits_for)), stages=stages)
            async with self._workers, lanes.enter(run, task.name, plan) as lane:
                lane.topic = task.task
                try:
                    if not record.built_on:
                        await _do(lane, task, writer.agent)
                    record.built = True
                    await merge_back(lane, writer.agent)
                    await lanes.mark(lane, "done")
                except (agents.AgentFailed, Unmerged) as failure:
                    await lanes.mark(lane, "failed", str(failure))
        self._settled[task.name].set()
        await lanes.close(run.in_lane(task.name))

    async def _last_answer(self, lane: str, *names: str) -> Answer:
        steps = [step for step in self._run.steps if step.lane == lane and step.status == "done"]
        wanted = [step for step in steps if step.name in names]
        return await self._run.journal.result(wanted[-1], Answer) if wanted else Answer()

    async def _reports(self, names: list[str]) -> str:
        share = max(500, 12_000 // max(len(names), 1))
        return "\n\n".join(
            [f"{name}: {clip((await self._last_answer(name, *_REPORTING)).text, share)}" for name in names]
        )

    async def _review(self) -> Review | None:
        """What the reviewing tasks left open. Each FIX has been refined."""
        answers = [await self._last_answer(name, "review") for name in self._lanes]
        verdicts = [answer.findings for answer in answers if answer.findings is not None]
        return Review([it for findings in verdicts for it in findings if it.severity != "FIX"]) if verdicts else None


async def _do(lane: Run, task: Task, agent: str) -> None:
    if task.perspective == "researcher":
        await agents.consult(lane, "answer", agent)
    elif task.perspective in _REVIEWING:
        evidence = await workflow.carry_out(lane)
        verdict, reason = evidence.verdict()
        if problem := reason if verdict == "failed" else evidence.review and evidence.review.missing:
            raise Unmerged(problem)
    else:
        await install_dependencies(lane)  # those that the tasks before it added
        before, answer = lane.head, (await agents.edit(lane, "implement", agent)).answer
        if lane.head == before and not answer:
            raise Unmerged("the agent changed nothing and gave no answer")
        if lane.head == before and task.perspective not in _MAY_FIND_NOTHING:
            lane.record.add_caveat(f"task {task.name} changed nothing, saying: {one_line(answer, 200)}")


def _follow_rewind(run: Run) -> None:
    state = run.state
    kept = {state.base, *run.store.history(state.base, run.turn.start)}
    for lane in state.lanes.values():
        if lane.merged and lane.snapshot == state.base:
            lane.taken = lane.head in kept
            lane.status, lane.reason = ("done", "") if lane.taken else ("stopped", "it was rewound")


def _part(plan: Plan, task: Task, reports: str) -> str:
    values = {"task": plan.task, "message": task.task, "role": PERSPECTIVES[str(task.perspective)]}
    values["findings"] = reports and f"\n<done-before>\n{reports}\n</done-before>"
    return templates.render(plan.prompts["part"], values).strip()
