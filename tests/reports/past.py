"""Runs written straight into the journal, through its own methods."""

import asyncio
import json
import random
import time

from click.testing import CliRunner

from aicode.app.cli.report import cli
from aicode.engines.agents.interface import Failure, Usage
from aicode.engines.control import planning
from aicode.engines.control.order import Order
from aicode.engines.runs.prompting import Answer
from aicode.engines.runs.state import State, Step, Turn
from aicode.engines.workspace.checkout import Checkout


class Recorder:
    @classmethod
    async def of(cls, journal, project):
        self, checkout = cls(), Checkout.around(project.root)
        self.journal, self.checkout, self.count = journal, checkout, 0
        self.plan = (await planning.draft(journal, checkout, Order(task="A task"))).plan
        return self

    async def run(self, status, *steps, ago=0, **fields):
        """Each step is an agent, a name, its seconds, and then its `Usage` or its kind of failure."""
        self.count += 1
        checkout, created, run_id = self.checkout, time.time() - ago, f"r{self.count:04}"
        fields = {"title": "Fix the date parser", "workflow": "default", "project": checkout.project} | fields
        state = State(id=run_id, root=str(checkout.root), name=checkout.root.name, created=created, **fields)
        await self.journal.save_document(run_id, self.plan)
        clock = created
        for number, (agent, name, seconds, outcome) in enumerate(steps):
            failed, kind = isinstance(outcome, str), "agent" if agent else "check"
            step = Step(key=str(number), name=name, kind=kind, agent=agent, started=clock, ended=clock + seconds)
            step.status, step.ok, step.edits = "failed" if failed else "done", not failed, name != "review"
            step.usage, clock = None if failed else outcome, clock + seconds
            answer = Answer(failure=Failure(outcome, "It failed.")) if failed else Answer("What it said. " * 60)
            await self.journal.save_step(run_id, step, answer)
        state.status, state.turn, state.ended = status, Turn(finished=True), None if status == "running" else clock
        await self.journal.save(state)
        return state

    async def many(self, count, days=14):
        """A seeded mix, with five steps to a run or a few more."""
        chance = random.Random(1)

        def step(agent, name):
            used = Usage(
                chance.randrange(90_000), chance.randrange(4000), None if agent == "codex" else chance.random()
            )
            outcome = chance.choice(["limit", "crashed"]) if agent and chance.random() < 0.07 else agent and used
            return agent, name, chance.lognormvariate(4 if agent else 2, 0.7), outcome or None

        for ago in sorted((chance.uniform(3600, days * 86400) for _ in range(count)), reverse=True):
            writer = chance.choice(["claude", "codex", "codex", "gemini", "local-code"])
            steps = [step(writer, "implement"), step("", "tests"), step("", "lint")]
            steps += [step(writer, "repair"), step("", "tests")] * chance.choice([0, 0, 1])
            status = chance.choices(["verified", "unverified", "failed", "cancelled"], [14, 3, 2, 1])[0]
            taken = {"taken": "applied", "applies": 1} if status == "verified" and chance.random() < 0.9 else {}
            workflow = chance.choice(["default", "default", "default", "quick", "race", "team"])
            steps += [step("claude", "review"), step("", "tests")]
            await self.run(
                status, *steps, ago=ago, workflow=workflow, changed_files=["dates.py", "test_dates.py"], **taken
            )


async def report(*args):
    """What `aicode report` prints, in this process."""
    done = await asyncio.to_thread(CliRunner().invoke, cli, args, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout) if "--json" in args else done.stdout
