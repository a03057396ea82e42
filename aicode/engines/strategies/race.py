"""A race: the same task in several lanes, and the result that the evidence favours."""

import asyncio
from contextlib import AsyncExitStack
from string import ascii_lowercase

from msgspec.structs import replace

from aicode.engines.checks.evidence import Evidence
from aicode.engines.processes.waiting import together
from aicode.engines.runs import agents, lanes
from aicode.engines.runs.options import Race
from aicode.engines.runs.plan import Stage
from aicode.engines.runs.run import Run
from aicode.engines.runs.scenes import Standings
from aicode.engines.runs.state import Lane
from aicode.engines.runs.verifier import Verifier
from aicode.engines.strategies import ranking, workflow

first_cue = workflow.first_cue


async def carry_out(run: Run) -> Evidence:
    if run.turn.kind != "task":
        picked = [Stage("implement", lane.agent) for lane in run.state.lanes.values() if lane.taken]
        return await workflow.carry_out(run, [*picked, *run.plan.stages][:1] + run.plan.stages[-1:])
    standings = await run.journal.document(run.state.id, Standings) or await _Race(run).hold()
    best = standings.candidates[0]
    run.state.lanes[best.lane].taken, run.heard = True, best.heard
    await lanes.join(run, "pick", run.head, best.commit, f"{best.lane} ({best.agent}): {standings.why}")
    await together(lanes.close(run.in_lane(name)) for name in run.state.lanes)
    if not best.is_verified and (other := next((it for it in standings.candidates if it.is_verified), None)):
        await run.note(f"{other.lane} ({other.agent}) is verified. To take it: aicode pick {run.state.id} {other.lane}")
    verifier = Verifier(run)
    await verifier.settle(None)
    return await verifier.evidence(best.review, best.answer, meant_to_edit=True)


class _Race:
    def __init__(self, run: Run) -> None:
        options = run.plan.options(Race)
        self._run, self._first = run, options.first
        # Letters, so that no path tells the reviewer whose work it reads.
        self._entrants = dict(zip(ascii_lowercase, (stage for stage in run.plan.stages if stage.edits), strict=False))
        self._running: dict[Run, asyncio.Timeout] = {}
        self._finished: dict[Run, Evidence] = {}
        self._winner: Run | None = None

    async def hold(self) -> Standings:
        run = self._run
        await lanes.declare(run, {name: Lane(agent=stage.agent) for name, stage in self._entrants.items()})
        async with AsyncExitStack() as kept_open:
            await together(self._compete(kept_open, name, stage) for name, stage in self._entrants.items())
            if not self._finished:
                raise agents.AgentFailed(" ".join(dict.fromkeys(lane.reason for lane in run.state.lanes.values())))
            standings = await ranking.rank(self._finished, self._winner)
        await run.journal.save_document(run.state.id, standings)
        return standings

    async def _compete(self, kept_open: AsyncExitStack, name: str, stage: Stage) -> None:
        plan = self._run.plan
        stages = [stage, *(other for other in plan.stages if not other.edits)]
        lane = await kept_open.enter_async_context(lanes.enter(self._run, name, replace(plan, stages=stages)))
        try:
            async with asyncio.timeout(0 if self._winner else None) as self._running[lane]:
                lane.dropped = bool(self._winner)
                evidence = await workflow.carry_out(lane)
        except agents.AgentFailed as failure:
            return await lanes.mark(lane, "failed", str(failure))
        except TimeoutError:
            if not lane.dropped:
                raise
            return await lanes.mark(lane, "stopped", "another was verified first")
        finally:
            self._running.pop(lane, None)
        self._finished[lane], (verdict, reason) = evidence, evidence.verdict()
        if self._first and verdict == "verified" and not self._winner:
            self._end_with(lane)
        await lane.save(replayed=True)
        return await lanes.mark(lane, "done", f"{verdict}{reason and f': {reason}'}")

    def _end_with(self, winner: Run) -> None:
        self._winner = winner
        for lane, deadline in self._running.items():
            lane.dropped = True
            deadline.reschedule(0)
