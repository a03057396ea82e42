"""The actions that change a run's course."""

import re

from aicode.engines.control import steering, visiting
from aicode.engines.control.board import Dossier
from aicode.engines.runs.costs import total
from aicode.engines.runs.plan import Budget
from aicode.engines.runs.state import LIVE
from aicode.errors import AicodeError
from aicode.screens import obstacles
from aicode.screens.dialogs import Confirm, Write
from aicode.screens.handover import hand_over
from aicode.screens.run_view import RunActions, because
from aicode.text import visible
from aicode.widgets.ink import Paragraph, mark
from aicode.widgets.offers import offer


class Steering(RunActions):
    @offer("say", unless=because(obstacles.say))
    async def say(self) -> None:
        state = self.run.state
        if state.question:
            await self._say("Answer", visible(state.question.text), "yes or no" if state.question.yes_or_no else "")
        elif state.status in LIVE:
            await self._say("Steer", "The next step gets your message.")
        else:
            await self._say("Follow up on", "The agent goes on from this result, and its work is checked again.")

    @offer("interrupt", unless=because(obstacles.interrupt))
    async def interrupt(self) -> None:
        await self._say("Interrupt", "The agent stops now, and goes on with your message.", now=True)

    async def _say(self, verb: str, about: str, placeholder: str = "", *, now: bool = False) -> None:
        run_id, unsent = self.run.state.id, self.desk.messages
        dialog = Write(f"{verb} run {run_id}", [Paragraph(about)], "Send", unsent.get(run_id, ""), placeholder)
        text = await dialog.ask(self.view)
        unsent[run_id] = dialog.box.value
        if text is not None:
            await steering.say(await self.desk.journal(), self.desk.checkout, run_id, text, now=now)
            del unsent[run_id]
            self.view.tell(f"Sent to run {run_id}.")

    @offer("cancel", unless=because(obstacles.cancel))
    async def cancel(self) -> None:
        run_id = self.run.state.id
        self.view.tell(f"Stopping run {run_id}…")
        stopped = await steering.cancel(await self.desk.journal(), run_id)
        self.view.tell(f"Stopped run {run_id}. Its work is kept." if stopped else f"Run {run_id} had already ended.")

    @offer("resume", unless=because(obstacles.resume))
    async def resume(self) -> None:
        run = self.run
        if (budget := await self._raised_budget(run)) is not None:
            await steering.resume(await self.desk.journal(), self.desk.checkout, run.state.id, budget)

    async def _raised_budget(self, run: Dossier) -> Budget | None:
        """A higher limit for each that stopped the run. None if the user backs out."""
        used = total(step.usage for step in run.steps)
        spent, usd, tokens = Budget() if run.state.turn.finished else run.state.budget.reached_by(used), None, None
        if spent.usd and not (usd := await self._ask_for_more(run, "dollars", used.cost_usd or 0)):
            return None
        if spent.tokens and not (
            tokens := await self._ask_for_more(run, "tokens", used.input_tokens + used.output_tokens)
        ):
            return None
        return Budget(usd, int(tokens) if tokens else None)

    async def _ask_for_more(self, run: Dossier, unit: str, used: float) -> float | None:
        amount, text = f"{used:.4f}".rstrip("0").rstrip("."), ""
        about = [Paragraph(f"It has used {amount} {unit}, and its budget is spent. How many may it use in all?")]
        while True:
            dialog = Write(f"Raise the budget of run {run.state.id}", about, "Resume", text, f"More than {amount}")
            if (answer := await dialog.ask(self.view)) is None:
                return None
            text = answer.strip().removeprefix("$")
            if re.fullmatch(r"\d{0,15}\.?\d{1,15}", text) and float(text) > used:
                return float(text)
            about[1:] = [Paragraph(f"Give a plain number above {amount}.", "$bad")]

    @offer("allow", unless=because(obstacles.allow))
    async def allow(self) -> None:
        state = self.run.state
        text = [Paragraph("Its agents may then run these, with your rights:")]
        text += [Paragraph(visible(command), "", mark("info")) for command in state.refused]
        if await Confirm(f"Allow for run {state.id}?", text, "Allow, and go on").ask(self.view):
            await steering.allow(await self.desk.journal(), self.desk.checkout, state.id, state.refused)

    def _cannot_rewind(self) -> str:
        step = self.view.step
        return because(obstacles.rewind)(self) or ("" if step and step.is_work else "Select a numbered step first.")

    @offer("rewind", unless=_cannot_rewind)
    async def rewind(self) -> None:
        run, step = self.run, self.view.step
        assert step
        number = str(run.number_of(step))
        text = (
            f"The result goes back to how step {number}, {step.name}, left it, and is checked. No later step is lost."
        )
        if await Confirm(f"Rewind run {run.state.id}?", [Paragraph(text)], "Rewind").ask(self.view):
            await steering.rewind(await self.desk.journal(), self.desk.checkout, run.state.id, number)

    @offer("open", unless=because(obstacles.visit))
    async def open_agent(self) -> None:
        await self._visit(shell=False)

    @offer("shell", unless=because(obstacles.visit))
    async def open_shell(self) -> None:
        await self._visit(shell=True)

    async def _visit(self, *, shell: bool) -> None:
        if self.view.app.is_web:  # before the run is paused for nothing
            raise AicodeError("A browser has no terminal to lend.")
        run_id = self.run.state.id
        async with visiting.visit(await self.desk.journal(), run_id, shell=shell) as visit:
            hand_over(self.view.app, visit)
