"""Pausing a run, and letting it go on."""

from aicode.engines.control import steering
from aicode.engines.control.board import Dossier
from aicode.engines.runs.state import LIVE
from aicode.screens.run_view import RunActions, because
from aicode.widgets.offers import offer


def _cannot_pause(run: Dossier) -> str:
    return "" if run.state.status in LIVE else "This run is not going."


class Pausing(RunActions):
    @offer("pause", unless=because(_cannot_pause))
    async def pause(self) -> None:
        state, journal = self.run.state, await self.desk.journal()
        if state.paused:
            await steering.resume(journal, self.desk.checkout, state.id)
            self.view.tell(f"Run {state.id} goes on.")
        else:
            await steering.pause(journal, state.id)
            self.view.tell(f"Pausing run {state.id}. The steps under way will finish.")
