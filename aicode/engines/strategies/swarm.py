"""A swarm: a goal split into tasks. Each works in a lane once what it needs is merged, and is merged with checks."""

import asyncio
from itertools import cycle

from msgspec.structs import replace

from aicode.config import templates
from aicode.engines.checks.evidence import Evidence, Review
from aicode.engines.processes.waiting import together
from aicode.engines.runs import agents, lanes
from aicode.engines.runs.briefing import Answer, Cue
from aicode.engines.runs.options import Swarm
from aicode.engines.runs.plan import Plan, Stage
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Lane
from aicode.engines.runs.tasks import PERSPECTIVES, Task, Tasks
from aicode.engines.runs.verifier import Verifier
from aicode.engines.strategies import merging, splitting, workflow
from aicode.text import clip, counted, listed

_REVIEWING = ("reviewer", "verifier")


async def carry_out(run: Run) -> Evidence:
    turn, state = run.turn, run.state
    if turn.kind == "rewind":
        kept = {turn.start, state.base, *run.store.history(state.base, turn.start)}
        for lane in state.lanes.values():
            if lane.taken and lane.head not in kept:
                lane.taken, lane.status, lane.reason = False, "stopped", "it was rewound"
    if turn.kind != "task" and not turn.goes_on:
        run.plan = replace(run.plan, stages=[stage for stage in run.plan.stages if stage.edits])
        evidence = await workflow.carry_out(run)
    elif isinstance(plan := await splitting.split(run), Tasks):
        evidence = await _Swarm(run, plan.tasks).carry_out()
    else:
        return Evidence(unfinished=plan)
    undone = [f"{name} ({lane.status})" for name, lane in state.lanes.items() if not lane.taken]
    total = counted(len(state.lanes), "task")
    return replace(evidence, unfinished=f"{len(undone)} of {total} not done: {listed(undone)}" if undone else "")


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
        run.head = run.turn.merged or run.head
        await lanes.declare(run, {task.name: self._lane_for(task) for task in self._tasks})
        await together(map(self._see_to, self._tasks))
        run.heard = max([run.heard, *(step.heard for step in run.steps if step.turn == run.turn.number)])
        merged = [name for name, lane in self._lanes.items() if lane.taken]
        await lanes.join(run, "join", run.head, f"{len(merged)} of {counted(len(self._tasks), 'task')} merged")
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
                    problem = await _do(lane, task, writer) or await merging.merge_back(lane, writer.agent)
                except agents.AgentFailed as failure:
                    problem = str(failure)
                await lanes.mark(lane, "failed" if problem else "done", problem)
        self._settled[task.name].set()
        await lanes.close(run.in_lane(task.name))

    async def _last_answer(self, lane: str, name: str = "") -> Answer:
        steps = [step for step in self._run.steps if step.lane == lane and step.turn == self._lanes[lane].turn]
        steps = [step for step in steps if step.kind == "agent" and step.status == "done"]
        wanted = [step for step in steps if step.name == name] if name else steps[:1]
        return await self._run.journal.result(wanted[-1], Answer) if wanted else Answer()

    async def _reports(self, names: list[str]) -> str:
        share = max(500, 12_000 // max(len(names), 1))
        return "\n\n".join([f"{name}: {clip((await self._last_answer(name)).text, share)}" for name in names])

    async def _review(self) -> Review | None:
        """What the reviewing tasks left open. Each FIX has been refined."""
        answers = [await self._last_answer(name, "review") for name in self._lanes]
        verdicts = [answer.findings for answer in answers if answer.findings is not None]
        return Review([it for findings in verdicts for it in findings if it.severity != "FIX"]) if verdicts else None


async def _do(lane: Run, task: Task, writer: Stage) -> str:
    """Why the task is not done, if it is not."""
    if task.perspective == "researcher":
        await agents.consult(lane, "answer", writer.agent)
    elif task.perspective in _REVIEWING:
        evidence = await workflow.carry_out(lane)
        verdict, reason = evidence.verdict()
        return reason if verdict == "failed" else evidence.review.missing if evidence.review else ""
    elif not (await agents.edit(lane, "implement", writer.agent)).answer and lane.head == lane.turn.start:
        return "the agent changed nothing and gave no answer"
    return ""


def _part(plan: Plan, task: Task, reports: str) -> str:
    values = {"task": plan.task, "message": task.task, "role": PERSPECTIVES[str(task.perspective)]}
    values["findings"] = reports and f"\n<done-before>\n{reports}\n</done-before>"
    return templates.render(plan.prompts["part"], values).strip()
