"""What the three screens share: one run kept up to date, its banner, and every action on it."""

import time
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from textual.timer import Timer

from aicode.engines.control.board import Dossier, read_dossier
from aicode.engines.control.watching import look
from aicode.engines.reports.excerpts import latest_event
from aicode.engines.reports.scenes import Scene, scene_of
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import LIVE, State, Step
from aicode.screens.desk import Desk
from aicode.screens.run_view import RunView, banner
from aicode.screens.scenes.pausing import Pausing
from aicode.screens.steering import Steering
from aicode.screens.taking import Taking
from aicode.widgets.note import Note
from aicode.widgets.offers import Offer, offer

_PACE_SECONDS = 0.125
"""Many agents write all the time, and the keys must have their turn."""
_PATIENCE_SECONDS, _FRAME_SECONDS = 0.5, 0.04
"""A key is answered from what is known, if that is no older than the first. The journal is read after the second."""


class SceneScreen(RunView):
    CSS_PATH = Path(__file__).with_name("screens.tcss")

    def __init__(self, desk: Desk, state: State) -> None:
        super().__init__(desk)
        self._run, self.scene, self.banner = Dossier(state), Scene(), Note(id="banner")
        self.latest = 0
        """The last event that `run` is known to cover."""
        self._read_at, self._touched = 0.0, False
        self._put_off: Timer | None = None

    async def show(self, journal: Journal) -> None:
        raise NotImplementedError

    @property
    def run(self) -> Dossier:
        return self._run

    @property
    def reviewed_step(self) -> Step | None:
        """The one whose diff the review opens at, if not the whole change."""
        return None

    def objections(self) -> Mapping[str, str]:
        """The actions on the run that would mislead just now, each with why."""
        return {}

    def offers(self) -> dict[str, Offer]:
        offers, objections = super().offers(), self.objections()
        return offers | {name: offers[name]._replace(why_not=partial(str, why)) for name, why in objections.items()}

    @property
    def pause_label(self) -> str:
        return "Go on" if self._run.state.paused else "Pause"

    def helpers(self) -> Iterable[object]:
        return [Pausing(self), Steering(self), Taking(self), *super().helpers()]

    def hints(self) -> Mapping[str, str]:
        moves = self.run_hints()
        first = {"review": ""} if "diff" in moves else {}
        return first | ({"pause": self.pause_label} | moves) | {"prompt": "", "back": ""}

    def stir(self) -> None:
        self._touched = True
        super().stir()

    async def reload(self, journal: Journal) -> bool:
        touched, self._touched, age = self._touched, False, time.monotonic() - self._read_at
        if age >= (_PATIENCE_SECONDS if touched else _PACE_SECONDS):
            await self._read(journal)
        else:
            self._put_off = self._put_off or self.set_timer(max(_PACE_SECONDS - age, _FRAME_SECONDS), self._catch_up)
            if not touched:
                return True
        if self.display:  # or it was left meanwhile
            await self.show(journal)
        return self._run.state.status == "running"

    def _catch_up(self) -> None:
        self._put_off = None
        super().stir()

    async def _read(self, journal: Journal) -> None:
        known = self._run.state
        latest, state = await latest_event(journal, known.id), (await look(journal, known.id)).state
        earlier = self._run if self._read_at else None
        run = await read_dossier(journal, known if state == known else state, earlier)
        self.scene, self._run, self.latest = await scene_of(journal, state), run, latest
        self._read_at = time.monotonic()
        pausing = state.paused and state.status in LIVE and state.reason != "paused"
        title = "" if state.question else f"  {state.title}"
        self.banner.show([*banner(run), (", pausing" * pausing, "$doubt"), (title, "$muted")])
        self.banner.set_class(bool(state.question), "-asking")

    @offer("review")
    def review(self) -> None:
        from aicode.screens.review.screen import ReviewScreen

        self.app.push_screen(ReviewScreen(self.desk, self._run, self.reviewed_step))

    @offer("scene")
    def leave(self) -> None:
        self.dismiss()

    @offer("back")
    def back_out(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.panel is self.panels()[0]:
            self.leave()
        else:
            self.go_to(self.panels()[0])
