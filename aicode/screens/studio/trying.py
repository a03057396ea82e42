"""Sends the agent at the cursor one tiny prompt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from aicode.engines.control import agent_trial
from aicode.screens.dialogs import Confirm
from aicode.text import visible
from aicode.widgets.ink import Paragraph, mark
from aicode.widgets.offers import offer

if TYPE_CHECKING:
    from aicode.screens.studio.screen import StudioScreen


class Trying:
    def __init__(self, studio: StudioScreen) -> None:
        self._studio, self._draft = studio, studio.draft

    def _why_not(self) -> str:
        key = self._studio.form.key
        if not (self._studio.row and key[0] == "agents" and len(key) > 1):
            return "Pick an agent in the form first."
        if self._draft.problems or not self._draft.roster:
            return "Mend the settings first."
        problem = self._draft.roster.candidates[str(key[1])].problem
        return problem and f"{key[1]} {problem}."

    @offer("test", unless=_why_not)
    async def test(self) -> None:
        assert self._draft.roster
        studio = self._studio
        agent = self._draft.roster.candidates[str(studio.form.key[1])].agent
        # Always shown first: the command, or the place that a key would go to, may be a stranger's.
        text = [
            Paragraph(f"This sends “{agent_trial.PROMPT}”, and none of your code, to:"),
            Paragraph(visible(self._draft.secrets.hide(agent.whereabouts)), "", mark("info")),
        ]
        if not await Confirm(f"Test {agent.name}?", text, "Test").ask(studio):
            return
        self._say(f"Waiting for {agent.name}…")
        try:
            studio.tell(await agent_trial.try_agent(await studio.desk.journal(), agent))
        finally:
            self._say("")

    def _say(self, text: str) -> None:
        self._studio.about.under_way = text
        self._studio.renew()
