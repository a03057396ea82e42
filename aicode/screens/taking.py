"""The actions that take a result, or let it go."""

from aicode.engines.control import branching, steering, taking
from aicode.screens import obstacles
from aicode.screens.dialogs import Confirm, Option, Pick, Write
from aicode.screens.run_view import RunActions, because
from aicode.text import listed
from aicode.widgets.actions import key_of
from aicode.widgets.ink import Paragraph
from aicode.widgets.offers import offer

_AFTER_MOVING_ON = [
    Option("check", "Check first", "Run the checks on the change merged with today's files"),
    Option("apply", "Apply now", "Take the verdict as it is"),
]


class Taking(RunActions):
    @offer("apply", unless=because(obstacles.apply))
    async def apply(self) -> None:
        run_id, paths, force, careful = self.run.state.id, self.view.marked, False, True
        journal, checkout = await self.desk.journal(), self.desk.checkout
        while True:
            try:
                done = await taking.apply(journal, checkout, run_id, paths, force=force, stop_if_moved=careful)
                return self.view.tell(_applied(done))
            except taking.NotVerified as refusal:
                if not (force := await self._confirm("Apply it anyway?", refusal.summary, "Apply")):
                    return None
            except taking.Conflict as conflict:
                redo = await self._confirm("Have an agent redo it on today's files?", conflict.summary, "Redo")
                return await self._rebase(run_id) if redo else None
            except taking.MovedOn as moved:
                choice = await Pick("Your files have changed", _AFTER_MOVING_ON, [Paragraph(str(moved))]).ask(self.view)
                if choice != "apply":
                    return await self._rebase(run_id) if choice else None
                careful = False

    async def _rebase(self, run_id: str) -> None:
        await steering.rebase(await self.desk.journal(), self.desk.checkout, run_id)
        self.view.tell(f"Carrying the change over to today's files. When that is done, press {key_of('apply')} again.")

    @offer("undo", unless=because(obstacles.undo))
    async def undo(self) -> None:
        run_id = self.run.state.id
        files = await taking.undo(await self.desk.journal(), self.desk.checkout, run_id)
        self.view.tell(f"Put back {listed(files) or 'nothing'}. The run keeps its change.")

    @offer("accept", unless=because(obstacles.accept))
    async def accept(self) -> None:
        run_id = self.run.state.id
        state = await steering.accept(await self.desk.journal(), run_id)
        self.view.tell(f"Accepted on your word. Run {run_id} is {state.status}.")

    @offer("branch", unless=because(obstacles.branch))
    async def branch(self) -> None:
        run_id = self.run.state.id
        about = [Paragraph("The change becomes one commit on top of HEAD. Your files stay as they are.")]
        dialog = Write(
            f"Branch from run {run_id}", about, "Make it", placeholder="A name, or none for one from the task"
        )
        if (name := await dialog.ask(self.view)) is None:
            return
        journal, checkout = await self.desk.journal(), self.desk.checkout
        try:
            made = await branching.branch(journal, checkout, run_id, name.strip(), None, force=False)
        except taking.NotVerified as refusal:
            if not await self._confirm("Make the branch anyway?", refusal.summary, "Make it"):
                return
            made = await branching.branch(journal, checkout, run_id, name.strip(), None, force=True)
        self.view.tell(f"Made the branch {made.branch}{', and checked it again' if made.rechecked else ''}.")

    @offer("discard", unless=because(obstacles.discard))
    async def discard(self) -> None:
        state = self.run.state
        text = f"{state.title}\n\nIts work is dropped, and it cannot be resumed or applied afterwards."
        if await self._confirm(f"Discard run {state.id}?", text, "Discard"):
            await taking.discard(await self.desk.journal(), state.id)
            self.desk.comments.pop(state.id, None)
            self.desk.messages.pop(state.id, None)
            self.view.tell(f"Discarded run {state.id}.")

    async def _confirm(self, question: str, text: str, go: str) -> bool:
        return bool(await Confirm(question, [Paragraph(text)], go).ask(self.view))


def _applied(done: taking.Applied) -> str:
    lines = [f"Applied {listed(done.files)}. Press {key_of('undo')} to take it back."]
    if done.remaining:
        lines.append(f"Still in the run: {listed(done.remaining)}. The verdict was for the whole change.")
    if done.left_out:
        lines.append(f"The agent's files that the change could not carry are in {done.left_out}.")
    return "\n".join(lines)
