"""The detached process that carries out one run. It is handed the run's id and lock on its standard input."""

import asyncio
import os
import signal
import socket
import time
import traceback
from contextlib import AsyncExitStack, suppress
from importlib import import_module

import msgspec

from aicode.context.briefing import background
from aicode.engines import strategies
from aicode.engines.checks.evidence import Evidence
from aicode.engines.processes import tree
from aicode.engines.processes.waiting import in_thread, to_the_end
from aicode.engines.runs import inbox, learning, opening
from aicode.engines.runs.journal import Journal, open_journal
from aicode.engines.runs.judge import Judge
from aicode.engines.runs.locks import RunLock
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.room import lack_of_room
from aicode.engines.runs.run import Halt, Run
from aicode.engines.runs.state import CANCEL_MARK, LOG_FILE, State, Status, Trial, run_folder
from aicode.errors import AicodeError, explain
from aicode.text import listed

_DATABASE_PATIENCE = 300
_NEARLY_ALWAYS_NEEDED = ("aicode.engines.strategies.workflow", "aicode.context.briefing.briefing")


async def serve(run_id: str, lock: RunLock) -> None:
    async with open_journal(_DATABASE_PATIENCE) as journal, AsyncExitStack() as held:
        run = await _load(journal, run_id)
        held.enter_context(run.with_ports())
        os.environ[tree.MARK] = run.state.process_mark
        working = asyncio.create_task(_work(run))
        writing = asyncio.create_task(run.log.keep_writing())
        preparing = asyncio.create_task(learning.prepare(run))
        writing.add_done_callback(lambda _: working.cancel())

        def stop(*, cancelled: bool) -> None:
            if not working.cancelling():
                run.shared.cancelled, journal.database.patience = cancelled, 1
                working.cancel()

        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGINT, lambda: stop(cancelled=True))
        loop.add_signal_handler(signal.SIGTERM, lambda: stop(cancelled=False))
        loop.add_signal_handler(signal.SIGHUP, lambda: None)  # not SIG_IGN, which children would inherit
        await asyncio.wait([working])
        if working.cancelled() or working.exception():
            error = writing.exception() if writing.done() else None if working.cancelled() else working.exception()
            await _stopped(run, error)
        preparing.cancel()
        writing.cancel()
        run.shared.hooks.fire("run_end")
        if run.shared.hooks.are_busy:
            lock.release()  # a hook may act on the run, and nobody should wait for one
            await run.shared.hooks.finish()


async def _load(journal: Journal, run_id: str) -> Run:
    state = await journal.state(run_id)
    state.root, state.name = journal.secrets.reveal([state.root, state.name])
    plan = msgspec.convert(journal.secrets.reveal(msgspec.to_builtins(await journal.plan(run_id))), Plan)
    return Run(journal, state, plan, await journal.steps(run_id))


async def _work(run: Run) -> None:
    state, journal = run.state, run.journal
    if state.workspace.home.exists() or state.store.path.exists():  # another runner came before this one
        await tree.end(state.process_mark)
    await opening.rescue(run)
    if trial := _open_trial(state):
        await _try(run, trial)
        if not await journal.commands(state.id, state.handled):
            return
    while True:
        if state.turn.finished and (evidence := await journal.evidence(state.id)):
            await inbox.listen(run)
            if len(state.messages) == state.heard and not state.by_hand:
                state.conclude(evidence)
                await _finish(run, state.status, state.reason)
                # Whoever posted before that was written is counting on this runner.
                if not await journal.commands(state.id, state.handled):
                    return
                continue
            state.begin_turn("follow-up" if len(state.messages) > state.heard else "recheck", evidence.review)
        await _take_turn(run)


async def _take_turn(run: Run) -> None:
    state = run.state
    state.status, state.reason, state.checks, state.ended, state.trial = "running", "", {}, None, None
    await run.journal.save(state)
    await run.journal.forget_evidence(state.id)
    run.shared.hooks.fire("run_start")
    await opening.open_workspace(run)
    await opening.reopen_last_step(run)
    run.start_turn()
    try:
        evidence = await strategies.of(run.plan).carry_out(run)
        await run.put_files_at(run.head)
    except (AicodeError, OSError):
        run.needs_workspace()  # the cause, where git would only name a symptom
        raise
    await run.journal.save_document(state.id, evidence)
    # A message is dealt with once an agent that can act on it has seen it.
    heard = [run.heard] if run.plan.edits else [state.heard, *(step.heard for step in run.steps)]
    state.heard = max(state.turn.answers, *heard)
    state.turn.finished = True
    await run.save(replayed=True)


def _open_trial(state: State) -> Trial | None:
    """A trial goes back to its turn's verdict, so one that a new turn has overtaken is void."""
    return state.trial if state.turn.finished and state.trial and state.trial.problem is None else None


async def _try(run: Run, trial: Trial) -> None:
    await opening.open_workspace(run)
    found = await Judge(run, trial.base).assess(trial.commit, whole=True)
    evidence = await run.journal.evidence(run.state.id) or Evidence()
    for check in found:
        check.count_regressions(evidence.checks)
    problems = [
        f"{check.name} proves nothing" if check.is_silent else f"it fails {listed(check.broken, 3)}"
        for check in found
        if check.is_silent or check.broken
    ]
    trial.problem = "; ".join(problems)
    if run.state.taken:
        await in_thread(run.workspace.remove)
    await _finish(run, trial.status, trial.reason)


async def _stopped(run: Run, error: BaseException | None) -> None:
    status: Status = "interrupted"
    reason = explain(error) if error else "its runner was told to stop"
    if run.cancelled or isinstance(error, inbox.Declined):
        status, reason = "cancelled", "" if run.cancelled else "you chose not to go on"
    elif error and (complaint := lack_of_room(run.state.folder)):
        reason = complaint
    elif isinstance(error, Halt):
        status = "failed"
    if trial := _open_trial(run.state):
        trial.problem, status, reason = reason or "the check was cancelled", trial.status, trial.reason
    # The journal may be the very thing that failed.
    with suppress(OSError):
        if status == "cancelled":
            (run.state.folder / CANCEL_MARK).touch()
        if error and not isinstance(error, AicodeError | OSError | inbox.Declined):
            os.write(2, "".join(traceback.format_exception(error)).encode(errors="replace"))
        os.write(2, f"{run.journal.secrets.hide(reason)}\n".encode(errors="replace"))
    with suppress(AicodeError):
        await _finish(run, status, reason)


async def _finish(run: Run, status: Status, reason: str) -> None:
    state = run.state
    state.status, state.reason, state.question, state.ended = status, reason, None, state.ended or time.time()
    state.paused = False
    await run.log.flush()
    await to_the_end(run.journal.save(state))
    await learning.learn(run)


def main() -> None:
    for name in _NEARLY_ALWAYS_NEEDED:  # while the front end is still planning
        import_module(name)
    with socket.socket(fileno=os.dup(0)) as channel:
        message, locks, _, _ = socket.recv_fds(channel, 64, 1)
    if not locks:  # it was started ahead of need, and the need never came
        return
    run_id = message.decode()
    with suppress(OSError):
        os.dup2(os.open(run_folder(run_id) / LOG_FILE, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), 2)
    try:
        asyncio.run(serve(run_id, RunLock(locks[0])))
    except AicodeError as error:
        raise SystemExit(str(error)) from None
    background.stop()
    os._exit(0)  # followers are waiting for the lock, and need not wait for the interpreter to tidy up


if __name__ == "__main__":
    main()
