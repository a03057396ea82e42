"""Gives a step to one agent after another until one carries it out, and waits for a reset when none can."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable

from aicode.engines.agents.interface import Failure, Notice
from aicode.engines.runs import budget, inbox, rests
from aicode.engines.runs.locks import queue
from aicode.engines.runs.prompting import Answer
from aicode.engines.runs.run import Run, Wait
from aicode.engines.runs.state import Step

Work = Callable[[Step, float], Awaitable[Answer]]
"""Given the step, and the seconds that its agent may spend retrying a server."""

_RETRY_WITH_A_SPARE_SECONDS = 10
_LONGEST_BACKOFF_SECONDS = 900


class Relay:
    """Each attempt is a step of its own, so the next agent starts from the last one's checkpoint."""

    def __init__(self, run: Run, name: str, agent: str, *, edits: bool, aside: bool = False, role: str = "") -> None:
        self._role = role
        self._run, self._name, self._wanted, self._edits, self._aside = run, name, agent, edits, aside
        self._failed: dict[str, Failure] = {}
        self._failures: Counter[str] = Counter()
        self._line_up = _line_up(run, name, agent, role, edits=edits)

    @property
    def excuses(self) -> str:
        """Why nobody could, for each agent that tried."""
        verb = self._name.replace("-", " ")
        return " ".join(f"{agent} could not {verb}: {why.message.rstrip('.')}." for agent, why in self._failed.items())

    async def carry_out(self, work: Work) -> tuple[Step, Answer] | None:
        """None when no agent is able to."""
        run, key, last = self._run, self._run.key(self._name), 0
        for number in range(1, 10**6):
            if not self._aside:
                await inbox.sit_out_pause(run)
            await run.catch_up()
            earlier = run.recorded(f"{key}/{number}")
            replayed = earlier is not None and earlier.status in ("done", "failed")
            if not earlier and number > 1 and not self._failures:  # all so far was a replay
                if any(other.kind == "agent" and other.id > last for other in run.this_turn):
                    break  # and the strategy went on without this step
                self._failed.clear()  # a resume gives them all another chance
            if not (agent := earlier.agent if earlier else await self._choose()):
                break
            if not replayed:
                budget.check_budget(run)
            step = earlier or Step(
                key=f"{key}/{number}", name=self._name, kind="agent", agent=agent, role=self._role, edits=self._edits
            )
            answer = await run.step(step, Answer, lambda step: self._attempt(step, work))
            if not answer.failure:
                if self._edits:
                    run.stand_ins[self._wanted] = agent
                return step, answer
            self._failed[agent], last = answer.failure, step.id
            if not replayed:
                budget.check_budget(run)  # a CLI that was told what is left stops itself
        return None

    async def _attempt(self, step: Step, work: Work) -> Answer:
        run, agent = self._run, self._run.plan.agents[step.agent]

        async def queued() -> None:
            step.summary = "queued"
            await run.journal.save_step(run.state.id, step)
            await run.emit(step, Notice(f"Queued: {agent.name} is at its limit of {agent.max_concurrent} at once."))

        spare = [name for name, rest in (await self._untried()).items() if name != agent.name and not rest]
        patience = min(run.plan.retry_timeout, _RETRY_WITH_A_SPARE_SECONDS) if spare else run.plan.retry_timeout
        answer = None
        while not answer:
            async with queue(f"agent-{rests.identity(agent)}", agent.max_concurrent, queued):
                if step.summary:  # much may have happened while it was queued
                    await inbox.listen(run)
                    budget.check_budget(run)
                if not (step.summary and run.state.paused):
                    step.summary = ""
                    await run.journal.save_step(run.state.id, step)
                    answer = await work(step, patience)
            if not answer:
                await inbox.wait_while_paused(run)
        if answer.failure:
            step.status, step.summary = "failed", answer.failure.message
            self._failures[agent.name] += 1
        # A reset time that has passed, or keeps passing, must not make a busy loop.
        backoff = min(2 ** min(self._failures[agent.name], 20) / 2, _LONGEST_BACKOFF_SECONDS)
        await rests.note_outcome(run.journal, agent, answer.failure, backoff)
        return answer

    async def _untried(self) -> dict[str, rests.Rest | None]:
        """One that failed for a limit with a known end gets another turn after it."""
        run = self._run
        names = [name for name in self._line_up if name not in self._failed or self._failed[name].resets_at]
        return {name: await rests.rest_of(run.journal, run.plan.agents[name]) for name in names}

    async def _choose(self) -> str | None:
        run, waited = self._run, False
        while untried := await self._untried():
            if ready := [name for name, rest in untried.items() if not (rest and rest.is_limit)]:
                chosen = min(ready, key=lambda name: bool(untried[name]))
                if waited:
                    await self._wake()
                if chosen != (first := self._line_up[0]):
                    why = "which failed" if first in self._failed else f"which is {untried[first]}"
                    await run.note(f"{chosen} takes over the {self._name} step from {first}, {why}.")
                return chosen
            name, rest = min(((name, rest) for name, rest in untried.items() if rest), key=lambda pair: pair[1].until)
            if not waited or run.shared.waits[run.lane].until != rest.until:
                await run.emit(None, Notice(f"Waiting: {name} is {rest}. The run goes on by itself."))
                await inbox.show_waiting(run, Wait(f"{name} is {rest}", until=rest.until))
            waited = True
            # In short naps by the wall clock: the machine may sleep, and another run may find the agent well.
            await asyncio.sleep(min(1, max(0, rest.until - time.time())))
        return None

    async def _wake(self) -> None:
        await inbox.show_waiting(self._run, None)
        if not self._aside:
            await self._run.notice_hand_edits()
            await self._run.catch_up()


def _line_up(run: Run, name: str, wanted: str, role: str, *, edits: bool) -> list[str]:
    """Who has stood in already, the agent itself, the step's fallback, the configured one, then any other."""
    plan = run.plan
    own = [stage for stage in plan.stages if stage.agent == wanted and stage.role == role]
    own = [stage for stage in own if stage.task == name] or [stage for stage in own if stage.edits == edits]
    named = [*(stage.fallback for stage in own), plan.fallbacks.get(wanted)]
    others = [spare for spare in plan.spares if plan.agents[spare].local or not plan.agents[wanted].local]
    if not edits:  # a second opinion is worth most from someone else
        writers = {step.agent for step in run.own_steps if step.edits}
        others.sort(key=writers.__contains__)
    stand_in = run.stand_ins.get(wanted) if edits else None
    return list(dict.fromkeys(filter(None, [stand_in, wanted, *named, *others])))
