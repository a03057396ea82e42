"""Starting a run, and everything that changes its course."""

import getpass
import random
import signal
import time
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from aicode.engines.checks.evidence import Evidence, Review
from aicode.engines.control.holding import Busy, Hold, hold
from aicode.engines.control.order import check_text
from aicode.engines.control.standby import Standby
from aicode.engines.control.taking import clear_workspace, pending_changes
from aicode.engines.control.watching import find_lane, find_step, look
from aicode.engines.processes.waiting import in_thread
from aicode.engines.runs.audit import Deed
from aicode.engines.runs.database import DatabaseError
from aicode.engines.runs.events import Say
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.locks import RunLock
from aicode.engines.runs.plan import Budget, Plan
from aicode.engines.runs.state import CANCEL_MARK, LIVE, State, Step, run_folder
from aicode.engines.runs.tasks import Tasks
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import AicodeError, UsageError
from aicode.text import one_line

_LETTERS = "abcdefghjkmnpqrstuvwxyz"


async def start(journal: Journal, checkout: Checkout, plan: Plan, standby: Standby | None = None) -> str:
    run_id, lock = await _new_id(journal)
    try:
        state = State(
            id=run_id,
            project=checkout.project,
            root=str(checkout.root),
            name=checkout.root.name,
            title=one_line(plan.task, 200),
            workflow=plan.workflow,
            strategy=plan.strategy.name,
            created=time.time(),
            notes=list(plan.notes),
            budget=plan.budget,
        )
        await journal.save_document(run_id, plan)
        await Hold(journal, state, lock).launch(standby)
    finally:
        lock.release()
    return run_id


async def cancel(journal: Journal, run_id: str) -> bool:
    """Returns once every process of the run has gone. False if it had already ended."""
    if (await look(journal, run_id)).state.status not in (*LIVE, "interrupted"):
        return False
    async with hold(journal, run_id, stop_with=signal.SIGINT) as held:
        state = held.state
        if state.status == "interrupted":
            (state.folder / CANCEL_MARK).touch()
            state.status, state.reason, state.ended = "cancelled", "", time.time()
        patience, journal.database.patience = journal.database.patience, 0.5
        with suppress(DatabaseError):  # the mark says it meanwhile
            await held.tidy()
            await held.save()
            await journal.audit([Deed("command", "cancel", run=run_id)])
        journal.database.patience = patience
        return state.status == "cancelled"


async def resume(journal: Journal, checkout: Checkout | None, run_id: str, budget: Budget | None = None) -> None:
    """Go on from where it stopped. A finished run takes in hand edits, and tries again what proved nothing."""
    try:
        async with hold(journal, run_id) as held:
            state = held.state
            held.needs_checkpoints()
            held.settle_in(checkout)
            ended = state.turn.finished and state.status not in ("interrupted", "cancelled")
            if state.taken and ended:
                raise UsageError(f"Run {run_id} was applied. To build on it: aicode say {run_id} TEXT")
            if budget:
                state.budget = Budget(budget.usd or state.budget.usd, budget.tokens or state.budget.tokens)
            evidence = await journal.evidence(run_id) if ended else None
            if evidence and _worth_another_try(evidence):
                state.begin_turn("recheck", evidence.review)
            await held.launch()
    except Busy:
        await journal.post(run_id, Say(""))  # it may be paused


async def pause(journal: Journal, run_id: str) -> None:
    """The steps under way finish, and no agent begins another until `resume` or a message."""
    if (await look(journal, run_id)).state.status not in LIVE:
        raise AicodeError(f"Run {run_id} is not going, so there is nothing to pause.")
    await journal.post(run_id, Say("", pause=True))


async def approve(journal: Journal, checkout: Checkout | None, run_id: str, plan: Tasks) -> None:
    """Start a swarm that is waiting for a yes, with this plan in place of its own."""
    state = await journal.state(run_id)
    if state.strategy != "swarm" or state.lanes or not state.question:
        raise UsageError(f"Run {run_id} is not waiting for its plan to be approved.")
    if problem := plan.problem():
        raise UsageError(problem)
    await _post(journal, checkout, run_id, Say("yes", edited=msgspec.json.encode(plan).decode()))


async def say(journal: Journal, checkout: Checkout | None, run_id: str, text: str, *, now: bool = False) -> None:
    check_text(text, "message")
    await _post(journal, checkout, run_id, Say(text, now))


async def allow(journal: Journal, checkout: Checkout | None, run_id: str, commands: list[str]) -> None:
    """Let editing agents run these for the rest of the run, and tell the agent to go on."""
    if not commands:
        raise AicodeError(f"No agent of run {run_id} was refused a command.")
    text = "\n".join(["You may now run these commands. Go on with the task.", *commands])
    await _post(journal, checkout, run_id, Say(text, now=True, allow=commands))


async def _post(journal: Journal, checkout: Checkout | None, run_id: str, command: Say) -> None:
    posted = None
    if (await look(journal, run_id)).state.status in LIVE:
        posted = await journal.post(run_id, command)
        if (await look(journal, run_id)).state.status in LIVE:  # a runner looks once more after it says it has ended
            return
    try:
        async with hold(journal, run_id) as held:
            held.needs_checkpoints()
            held.settle_in(checkout)
            posted = posted or await journal.post(run_id, command)
            if held.state.handled < posted:
                await held.launch()
    except Busy:
        if not posted:
            await _post(journal, checkout, run_id, command)


async def rewind(journal: Journal, checkout: Checkout | None, run_id: str, step_name: str) -> Step:
    """Put the result back to how a step left it, and have that checked. No later checkpoint is lost."""
    async with hold(journal, run_id) as held:
        await held.needs_work()
        held.settle_in(checkout)
        steps = [step for step in await journal.steps(run_id) if step.is_work]
        step = await find_step(journal, run_id, step_name)
        await _go_to(held, steps, step, f"Rewound to step {steps.index(step) + 1}, {step.name}.")
        return step


async def pick(journal: Journal, checkout: Checkout | None, run_id: str, name: str) -> None:
    """Make another of a race's candidates the result, and have it checked. It is named by its lane or its agent."""
    async with hold(journal, run_id) as held:
        await held.needs_work()
        held.settle_in(checkout)
        if (state := held.state).strategy != "race":
            raise UsageError(f"Run {run_id} is not a race. To go back to one of its steps: aicode rewind {run_id} STEP")
        lane = find_lane(state, name)
        steps = [step for step in await journal.steps(run_id) if step.is_work]
        if not (own := [step for step in steps if step.lane == lane and step.after != step.before]):
            raise UsageError(f"Candidate {lane} changed nothing.")
        step = replace(own[-1], after=state.lanes[lane].head)
        if any(other.taken and other.head != state.head for other in state.lanes.values()):
            back = max(number for number, it in enumerate(steps, 1) if it.after == state.head or number == 1)
            state.note(f"What was added to the last pick is left out. To go back to it: aicode rewind {run_id} {back}")
        await _go_to(held, steps, step, f"You picked {lane} ({state.lanes[lane].agent}).")


async def _go_to(held: Hold, steps: list[Step], step: Step, note: str) -> None:
    state = held.state
    if state.taken or (state.applies and step.base != state.base):
        raise UsageError(f"Run {state.id} was applied. Take that back first: aicode undo {state.id}")
    if step.base != state.base:
        state.base = state.landed = step.base
    if step.lane and state.strategy == "race":
        for name, lane in state.lanes.items():
            lane.taken = name == step.lane
    state.head, state.forget_before, state.heard = step.after, steps[-1].id, len(state.messages)
    state.begin_turn("rewind", await _review_of(held.journal, steps, step.after))
    state.note(note)
    await held.launch()


async def rebase(journal: Journal, checkout: Checkout | None, run_id: str) -> None:
    """Carry the change over to the checkout as it is today, and check it. An agent redoes what no longer merges."""
    async with hold(journal, run_id) as held:
        await held.needs_work()
        held.state.root = str(held.settle_in(checkout).root)
        await pending_changes(held.state)
        await in_thread(clear_workspace, held.state)
        evidence = await journal.evidence(run_id)
        held.state.begin_turn("rebase", evidence.review if evidence else None)
        await held.launch()


async def accept(journal: Journal, run_id: str) -> State:
    """The user's word that the old failures are known, and that the edits to existing tests are meant."""
    async with hold(journal, run_id) as held:
        held.needs_checkpoints()
        state, evidence = held.state, await journal.evidence(run_id)
        if not evidence or not evidence.can_accept or state.status != "unverified":
            raise AicodeError(f"Run {run_id} has no old failures or test edits that wait for your word.")
        known = [check.known_as(test) for check in evidence.checks for test in check.old_failures]
        await journal.remember(state.project, "known_failure", known)
        evidence.accepted_by = f"{getpass.getuser()} on {time.strftime('%Y-%m-%d')}"
        state.accepted[evidence.terms] = evidence.accepted_by
        await journal.save_document(run_id, evidence)
        state.conclude(evidence)
        await held.save()
        return state


def _worth_another_try(evidence: Evidence) -> bool:
    if evidence.unfinished:
        return True
    if any(check.broken for check in evidence.checks):  # a review would cost money, and could not save it
        return False
    return any(check.is_silent for check in evidence.checks) or bool(evidence.review and evidence.review.missing)


async def _review_of(journal: Journal, steps: list[Step], commit: str) -> Review | None:
    from aicode.engines.runs.prompting import Answer

    for step in reversed(steps):
        if step.name == "review" and step.before == commit and step.status == "done":
            findings = (await journal.result(step, Answer)).findings
            return None if findings is None else Review(findings)
    return None


async def _new_id(journal: Journal) -> tuple[str, RunLock]:
    length = 3
    while True:
        for _ in range(4):
            run_id = random.choice(_LETTERS) + "".join(random.choices(f"{_LETTERS}23456789", k=length))
            if not await journal.ids_beginning(run_id) and (lock := RunLock.take(run_id)):
                with suppress(FileExistsError):
                    run_folder(run_id).mkdir(mode=0o700)
                    return run_id, lock
                lock.release()
        length += 1
