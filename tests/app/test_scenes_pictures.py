"""After a change that is meant: pytest tests/app/test_scenes_pictures.py --snapshot-update, and look at the pictures.

The runs are written straight into the journal, so that their ids, clocks and costs are the same every time.
"""

import asyncio
import os
import time

import msgspec
import pytest

from aicode.app.application import Aicode
from aicode.engines.agents.interface import Text, ToolCall, ToolResult, Usage
from aicode.engines.checks.evidence import Evidence, Review
from aicode.engines.control import planning
from aicode.engines.control.order import Order
from aicode.engines.runs.events import Started, Told
from aicode.engines.runs.journal import open_journal
from aicode.engines.runs.locks import RunLock
from aicode.engines.runs.scenes import Board, Candidate, Card, Standings
from aicode.engines.runs.state import Lane, Question, Step
from aicode.engines.runs.tasks import Tasks
from aicode.engines.workspace.checkout import Checkout
from tests.app.acts import AGENTS, JOINED, PLAN, QUOTED, cast, watch
from tests.app.driving import User
from tests.app.records import state_of
from tests.app.test_pictures import PLUGIN_VARIABLES


class Record:
    def __init__(self, project, journal, strategy):
        self.project, self.journal = project, journal
        self.state = state_of(Checkout.around(project.root), "k3f9")
        self.state.strategy, self.state.title, self.state.status = strategy, "Add CSV export, 日本語 too", "running"
        self.state.base = self.state.head = project.git("rev-parse", "HEAD")

    def commit(self, code):
        self.project.commit({"export.py": code})
        return self.project.git("rev-parse", "HEAD")

    async def step(self, name, agent, *events, live=False, **more):
        times = {"started": time.time() + 999} if live else {"started": 1, "ended": 43, "status": "done"}
        key = f"1/{name}/{len(await self.journal.steps('k3f9'))}/1"
        usage = None if live else Usage(9000, 900, 0.12)
        step = Step(**{"key": key, "name": name, "kind": "agent", "agent": agent, "usage": usage} | times | more)
        await self.journal.save_step("k3f9", step)
        await self.journal.append("k3f9", [(step.id, it) for it in (Started(name, agent, step.kind), *events)])

    async def save(self, *documents):
        for document in documents:
            await self.journal.save_document("k3f9", document)


async def team(record):
    lead, dev, qa = "project_manager", "software_developer", "qa_engineer"
    change = {"before": record.state.base, "after": record.commit(JOINED)}
    tools = [ToolCall("1", "Read", "export.py"), ToolCall("2", "Edit", "export.py"), ToolCall("3", "Edit", "export.py")]
    closing = '```json\n{"action": "message", "to_role": "dev", "message": "A cell such as 東京, 日本 🗼 is spl'
    await record.step("turn", "claude", Told(lead, dev, "Add `to_csv`:\n- keep **rows** as it is"), role=lead)
    await record.step("turn", "codex", *tools, Told(dev, qa, "It is in. Try odd cells."), role=dev, **change)
    await record.step("turn", "gemini", ToolCall("4", "Bash", "pytest -q"), Text(closing), role=qa, live=True)
    await record.save(Board([Card("csv", "Write to_csv", dev, "done"), Card("odd", "Odd cells", qa)], ["No pandas."]))
    return "is spl"


async def race(record):
    state, candidates = record.state, []
    rivals = {"b": {"a": {"test_plain": "passed"}}, "a": {"b": {"test_東京": "failed"}}, "c": {}}
    for lane, agent, code in zip("abc", AGENTS, (JOINED, QUOTED, "# 🗼\n"), strict=True):
        head, verdict = record.commit(code), "failed" if lane == "c" else "verified"
        state.lanes[lane] = Lane(agent=agent, start=state.base, head=head, status="done", reason=verdict)
        own = {"new_tests": {"a": ["test_plain"], "b": ["test_東京"]}.get(lane, []), "rival_tests": rivals[lane]}
        own |= {"checks": verdict, "broken": int(lane == "c"), "review": Review([]), "lines": code.count("\n")}
        rest = {"reason": "", "still_failing": 0, "answer": "", "heard": 0}
        candidates.append(Candidate(lane=lane, agent=agent, commit=head, **own, **rest))
        await record.step("implement", agent, lane=lane)
    state.status, state.head, state.changed_files = "verified", state.lanes["b"].head, ["export.py"]
    state.lanes["b"].taken = state.turn.finished = True
    await record.save(Evidence(), Standings([candidates[n] for n in (1, 0, 2)], "it does best in the others' tests"))
    return "import csv"


async def lanes(record):
    for lane, agent in zip("abc", AGENTS, strict=True):
        record.state.lanes[lane] = Lane(agent=agent, status="working")
        work = (
            ToolCall("1", "Read", "export.py"),
            ToolResult("1", True, "a\nb"),
            Text(f"Lane {lane} 🗼 has **read** it."),
        )
        await record.step("implement", agent, *work, lane=lane, live=True)
    return "Lane c"


async def plan(record):
    question = Question("Start 7 tasks? Or say what to change.", yes_or_no=True)
    record.state.status, record.state.reason, record.state.question = "waiting", question.text, question
    await record.save(msgspec.convert({"tasks": PLAN}, Tasks))
    await record.step("approve", "", kind="question", live=True)
    return "Needed by db"


async def swarm(record):
    statuses = {"survey": "done", "db": "done", "cache": "working", "cli": "failed", "docs": "merging"}
    base, head = record.state.base, record.commit(QUOTED)
    for name in (task["id"] for task in PLAN):
        status = statuses.get(name, "waiting")
        reason = "it breaks test_cli.py::test_run" * (status == "failed")
        record.state.lanes[name] = Lane(agent="codex", status=status, reason=reason, start=base, head=head)
    await record.save(msgspec.convert({"tasks": PLAN}, Tasks))
    await record.step("implement", "codex", lane="db")
    await record.step("repair", "codex", Text("The client awaits `get` now."), lane="cache", live=True)
    return "awaits get"


@pytest.mark.parametrize("size", [(80, 24), (200, 60)], ids=["small", "large"])
@pytest.mark.parametrize("act", [team, lanes, race, plan, swarm])
def test_scene(repo, snap_compare, act, size):
    strategy = {lanes: "race", plan: "swarm"}.get(act, act.__name__)

    async def write():
        async with open_journal() as journal:
            record = Record(repo, journal, strategy)
            order = Order(task=record.state.title, strategy=strategy)
            await record.save((await planning.draft(journal, Checkout.around(repo.root), order)).plan)
            text = await act(record)
            repo.git("clone", "-q", "--bare", ".", str(record.state.store.path))
            await journal.save(record.state)
            return text

    async def arrange(pilot):
        user = User(pilot)
        await watch(user, "k3f9")
        await user.sees(text)
        await user.settle()

    cast(repo)
    text, lock = asyncio.run(write()), RunLock.take("k3f9")
    os.environ.update(PLUGIN_VARIABLES)
    try:
        assert snap_compare(Aicode(Checkout.around(repo.root)), terminal_size=size, run_before=arrange)
    finally:
        lock.release()
