"""Commands that take a result, or let it go."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import click

from aicode.app.cli.common import Amount, can_ask, command, confirm, echo, locate, report, run_argument
from aicode.errors import AicodeError, UsageError
from aicode.text import counted, listed

if TYPE_CHECKING:
    from aicode.engines.runs.journal import Journal


@command("apply")
@run_argument
@click.argument("paths", nargs=-1)
@click.option("--force", is_flag=True, help="Apply a result that is not verified, and ask nothing.")
@click.option("--rebase", is_flag=True, help="First check it on today's files. An agent redoes what conflicts.")
async def apply(journal: Journal, name: str, paths: tuple[str, ...], force: bool, rebase: bool, as_json: bool) -> int:
    """Merge a run's change into your files.

    With PATHS, only those; the rest stays in the run.
    """
    import msgspec

    from aicode.app.cli.following import follow_to_end
    from aicode.engines.control import steering, taking

    checkout, run_id = await locate(journal, name)
    chosen = [os.path.relpath(path, checkout.root) if checkout else path for path in paths]
    asking, mind_moves, anyway = can_ask() and not force, True, force
    while True:
        if rebase:
            after = await journal.tail(run_id, 0)
            await steering.rebase(journal, checkout, run_id)
            await follow_to_end(journal, run_id, after, verbose=False, owns=True)
            rebase, anyway = False, force
        try:
            done = await taking.apply(
                journal, checkout, run_id, chosen, force=anyway, stop_if_moved=asking and mind_moves
            )
            break
        except taking.NotVerified as refusal:
            if not asking:
                raise
            if not (anyway := confirm(f"{refusal.summary}\nApply it anyway?")):
                return 1
        except taking.Conflict as conflict:
            if not asking:
                raise
            if not (rebase := confirm(f"{conflict.summary}\nHave an agent redo it on today's files?")):
                return 1
        except taking.MovedOn as moved:
            rebase, mind_moves = confirm(f"{moved}\nCheck the merged tree first?", default=True), False
    lines = [f"Applied {listed(done.files, 8)}. To take it back: aicode undo {run_id}"]
    if done.remaining:
        lines.append(f"Still in the run: {listed(done.remaining)}. The verdict was for the whole change.")
    if done.moved_on:
        lines.append("Your files have changed since the run began, so its verdict was for an older tree.")
        lines.append("To check the merged tree before applying, use --rebase.")
    if done.left_out:
        lines.append(f"The agent's files that the change could not carry are in {done.left_out}.")
    report(as_json, {"id": run_id, **msgspec.to_builtins(done)}, "\n".join(lines))
    return 0


@command("undo")
@run_argument
async def undo(journal: Journal, name: str, as_json: bool) -> None:
    """Take an apply back, exactly."""
    from aicode.engines.control import taking

    checkout, run_id = await locate(journal, name)
    files = await taking.undo(journal, checkout, run_id)
    report(
        as_json, {"id": run_id, "files": files}, f"Put back {listed(files, 8) or 'nothing'}. The run keeps its change."
    )


@command("accept")
@run_argument
async def accept(journal: Journal, name: str, as_json: bool) -> int:
    """Accept known failures, or edits to existing tests."""
    from aicode.app.cli.following import print_result
    from aicode.engines.control import steering

    _, run_id = await locate(journal, name)
    await steering.accept(journal, run_id)
    return await print_result(journal, run_id, as_json=as_json)


@command("branch")
@run_argument
@click.option("--name", "branch_name", metavar="BRANCH", help="Instead of aicode/RUN-first-words.")
@click.option("-m", "--message", help="Instead of a message written from the task.")
@click.option("--pr", is_flag=True, help="Push it, and open a pull request with `gh`.")
@click.option("--force", is_flag=True, help="Even if it is not verified, and with no second check.")
async def branch(
    journal: Journal, name: str, branch_name: str | None, message: str | None, pr: bool, force: bool, as_json: bool
) -> None:
    """Commit a run's change to a new branch, on top of HEAD."""
    import msgspec

    from aicode.app.cli.common import repository
    from aicode.engines.control import branching
    from aicode.engines.reports.export import evidence_markdown

    checkout, run_id = await locate(journal, name)
    made = await branching.branch(journal, checkout, run_id, branch_name, message, force=force)
    text = f"Made the branch {made.branch} at {made.commit[:10]}{', and checked it again' if made.rechecked else ''}."
    address = None
    if pr:
        body = evidence_markdown(await journal.state(run_id), await journal.evidence(run_id), with_notes=False)
        address = branching.open_pull_request(
            checkout or repository(), made.branch, f"Evidence from aicode:\n\n{body}\n"
        )
    report(
        as_json, {"id": run_id, **msgspec.to_builtins(made), "pr": address}, "\n".join(filter(None, [text, address]))
    )


@command("discard")
@run_argument
@click.option("--force", is_flag=True, help="Do not ask.")
async def discard(journal: Journal, name: str, force: bool, as_json: bool) -> None:
    """Drop a run and its workspace."""
    from aicode.engines.control import taking
    from aicode.engines.control.watching import look

    _, run_id = await locate(journal, name)
    state = (await look(journal, run_id)).state
    if not force and not state.taken and (state.changed_files or not state.turn.finished):
        if not can_ask():
            raise UsageError(f"Run {run_id} holds work that was not applied. To drop it, add --force.")
        if not confirm(f"Drop run {run_id} ({state.title[:60]}) and its work?"):
            raise AicodeError("Nothing was discarded.")
    await taking.discard(journal, run_id)
    report(as_json, {"id": run_id, "taken": "discarded"}, f"Discarded run {run_id}.")


@command("gc")
@click.option("--days", type=Amount(0), default=7, show_default=True, help="How old a run must be.")
@click.option("--force", is_flag=True, help="Remove work that was never applied too, without asking.")
async def gc(journal: Journal, days: float, force: bool, as_json: bool) -> None:
    """Remove the workspaces and checkpoints of old runs."""
    from aicode.engines.control.cleaning import collect

    removed, spared = await collect(journal, days, unapplied_too=force)
    if spared and can_ask():
        for state in spared:
            echo(f"  {state.id}  {state.name}: {state.title[:60]}", err=True)
        if confirm("These hold work that was never applied. Remove them too?"):
            more, spared = await collect(journal, days, unapplied_too=True, only={state.id for state in spared})
            removed += more
    ids = {"removed": [state.id for state in removed], "kept": [state.id for state in spared]}
    kept = f" Kept {listed(ids['kept'])}, for work that was never applied; --force removes it." if spared else ""
    report(as_json, ids, f"Removed the files of {counted(len(removed), 'run')}.{kept}")
