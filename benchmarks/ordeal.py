"""One run of the fault campaign: stopped at random moments, and resumed until it ends."""

import asyncio
import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress
from subprocess import DEVNULL, PIPE

import psutil

from aicode.engines.control.watching import look
from aicode.engines.runs.events import Ended
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import Step
from benchmarks.scenarios import Scenario, oracle, testimony
from tests.support.project import AICODE, Project

FAULTS = ("kill -9 of the runner", "kill -9 of all its processes", "SIGHUP", "cancel", "Ctrl-C")
_FROM_A_TERMINAL = {"Ctrl-C": signal.SIGINT, "SIGHUP": signal.SIGHUP}
_STEP_BEGINS = "●".encode()
_LONGEST_DELAY_SECONDS = 1.0
_PATIENCE_SECONDS = 300


class Ordeal:
    def __init__(self, project: Project, journal: Journal, scenario: Scenario, seed: str) -> None:
        self.scenario, self.id = scenario, ""
        self._project, self._journal, self._random = project, journal, random.Random(seed)
        self.hits: list[tuple[str, str]] = []
        """Each fault that met a live run, with the phase that it was in."""
        self.misses = self.steps = 0
        self.calls: Counter[str] = Counter()
        self.ending = ""
        self._finished: dict[int, Step] = {}
        self._cut_short: Counter[str] = Counter()
        self._leftovers: set[int] = set()

    async def undergo(self, faults: int, steps: int = 0) -> None:
        """`steps` is how many it takes without faults."""
        starts = [["run", "fix add", "--yes", "-c", str(self._project.stage / f"{self.scenario.name}.yaml")]]
        starts += [["say", "RUN", "and say why"]] * ("follow-up" in self.scenario.steps)
        moments = sorted(self._random.randint(0, steps) for _ in range(faults))
        async with asyncio.timeout(_PATIENCE_SECONDS):
            for words in starts:
                while await self._follow(words, moments):
                    words = ["resume", "RUN"]
        self._leftovers |= {process.pid for process in self._processes()}
        self.calls, _ = testimony(self._project.stage, self.id)

    async def damage(self, calls_without_faults: Counter[str]) -> Counter[str]:
        state = (await look(self._journal, self.id)).state
        self.ending = f"{state.status}: {state.reason}"
        right, added = oracle((await (await self._aicode("diff", "RUN", stdout=PIPE)).communicate())[0])
        _, written = testimony(self._project.stage, self.id)
        owed = {path for path in written if not path.removeprefix("notes/").startswith(self.scenario.dropped)}
        steps = {step.id: step for step in await self._journal.steps(self.id)}
        redone = sum(steps.get(number) != step for number, step in self._finished.items())
        events = [entry.event for entry in await self._journal.events(self.id, limit=-1)]
        cancelled = Counter(event.name for event in events if isinstance(event, Ended) and event.status == "cancelled")
        paid_twice = (self.calls - calls_without_faults - self._cut_short - cancelled).total()
        return +Counter(
            {
                "lost edits": len(owed - added),
                "repeated finished steps": max(redone, paid_twice),
                "leftover processes": len(self._leftovers),
                "false verified": state.status == "verified" and not right,
                "other status than without faults": state.status != self.scenario.status,
                "reviewers' files in a result": "junk" in added,
            }
        )

    async def _follow(self, words: list[str], moments: list[int]) -> bool:
        """Runs a command that follows the run, with the next fault if its moment comes. True if it did."""
        follower = await self._aicode(*words, stderr=PIPE)
        # Until it speaks, there may be no run yet, or no message in it.
        line = b"" if words[0] == "resume" else await follower.stderr.readline()
        assert self.id or line.startswith(b"Run "), line
        self.id = self.id or line.split()[1].decode()
        while True:
            self.steps += line.startswith(_STEP_BEGINS)
            if due := bool(moments and moments[0] <= self.steps):
                moments.pop(0)
                await asyncio.sleep(_LONGEST_DELAY_SECONDS * self._random.random() ** 2)
                await self._strike(self._random.choice(FAULTS), follower)
            if due or not (line := await follower.stderr.readline()):
                self.steps += (await follower.communicate())[1].count(_STEP_BEGINS)
                return due

    async def _strike(self, fault: str, follower: asyncio.subprocess.Process) -> None:
        now = time.time()
        phase, sighting = await self._phase(now), await look(self._journal, self.id)
        hit = bool(sighting.pid)
        with suppress(ProcessLookupError):
            if fault == "cancel":  # the command takes a while to start, so only its effect tells what it met
                await (await self._aicode("cancel", "RUN")).wait()
            elif fault in _FROM_A_TERMINAL and follower.returncode is None:
                os.killpg(follower.pid, _FROM_A_TERMINAL[fault])
                self.steps += (await follower.communicate())[1].count(_STEP_BEGINS)
            if hit and fault not in ("cancel", "Ctrl-C"):
                os.kill(sighting.pid, signal.SIGHUP if fault == "SIGHUP" else signal.SIGKILL)
        await self._take_stock(killed=hit and fault.startswith("kill"))
        if hit and fault == "kill -9 of all its processes":
            for process in self._processes():
                with suppress(psutil.Error):
                    process.kill()
        if fault in ("cancel", "Ctrl-C"):
            hit, phase = (await look(self._journal, self.id)).state.status == "cancelled", await self._phase(now)
            self._leftovers |= {process.pid for process in self._processes() if hit}
        self.hits += [(fault, phase)] * hit
        self.misses += not hit

    async def _phase(self, since: float) -> str:
        state, steps = await self._journal.state(self.id), await self._journal.steps(self.id)
        cancelled = [step for step in steps if step.status == "cancelled" and (step.ended or 0) > since]
        if open_steps := [step for step in steps if step.status == "running"] or cancelled:
            return "an edit" if open_steps[-1].edits else "a review" if open_steps[-1].kind == "agent" else "a check"
        return "between steps" if state.base else "starting, or making the workspace"

    async def _take_stock(self, *, killed: bool) -> None:
        """What is finished by now must stay as it is. Only a step that was cut short may be called again."""
        for step in await self._journal.steps(self.id):
            if step.status == "done":
                self._finished.setdefault(step.id, step)
            elif killed and step.status == "running":
                self._cut_short[step.name] += 1

    def _processes(self) -> list[psutil.Process]:
        """The agents and checks of this run, and all that they started."""
        ours = self._project.processes()
        return [process for process in ours if process.info["environ"].get("AICODE_RUN") == self.id]

    async def _aicode(self, *words: str, stdout: int = DEVNULL, stderr: int = DEVNULL) -> asyncio.subprocess.Process:
        return await asyncio.create_subprocess_exec(
            *AICODE,
            *(self.id if word == "RUN" else word for word in words),
            cwd=self._project.root,
            stdin=DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
