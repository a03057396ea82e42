"""Runs written straight into the journal, for what would take too long to act out."""

from itertools import zip_longest

from msgspec.structs import replace

from aicode.engines.control import planning
from aicode.engines.control.order import Order
from aicode.engines.runs.state import State, Step
from aicode.engines.workspace.checkout import Checkout


def state_of(checkout, run_id, created=0.0):
    where = {"project": checkout.project, "root": str(checkout.root), "name": checkout.root.name}
    return State(id=run_id, title=f"Task {run_id}", workflow="default", created=created, status="cancelled", **where)


async def record_runs(journal, project, ids, tasks=()):
    """The last is the newest."""
    checkout = Checkout.around(project.root)
    plan = (await planning.draft(journal, checkout, Order(task="A task"))).plan
    states = [state_of(checkout, run_id, created) for created, run_id in enumerate(ids)]
    for state, task in zip_longest(states, tasks):
        await journal.save_document(state.id, replace(plan, task=task or plan.task))
        await journal.save(state)
    return states


async def record_run(journal, project, run_id):
    """With one step, for events to belong to."""
    [state] = await record_runs(journal, project, [run_id])
    step = Step(key="1", name="implement", kind="agent", agent="writer", status="cancelled")
    await journal.save_step(run_id, step)
    return state, step
