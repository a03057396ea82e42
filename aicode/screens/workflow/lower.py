"""All that is below the task box: what is selected on the left shows on the right."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from aicode.engines.control.board import Board, Dossier, read_dossier
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import Step
from aicode.screens.herald import Herald
from aicode.screens.results import staged
from aicode.screens.scenes.pausing import Pausing
from aicode.screens.steering import Steering
from aicode.screens.taking import Taking
from aicode.screens.workflow import progress
from aicode.screens.workflow.details import Details
from aicode.screens.workflow.doors import Doors
from aicode.screens.workflow.runs import RunsPanel
from aicode.screens.workflow.steps import Steps
from aicode.screens.workflow.vacancy import Vacancy
from aicode.widgets.actions import key_of
from aicode.widgets.cursor_view import CursorView
from aicode.widgets.offers import offer
from aicode.widgets.pipeline import Pipeline

if TYPE_CHECKING:
    from aicode.screens.workflow.screen import WorkflowScreen

_WATCH_SECONDS = 1


class Lower(Horizontal):
    def __init__(self, view: WorkflowScreen) -> None:
        super().__init__()
        self._view, self._board = view, Board(view.desk.checkout)
        self.runs, self.steps, self.details = RunsPanel(view, self._board), Steps(), Details(view)
        self._pipeline, self._vacancy = Pipeline(id="progress"), Vacancy()
        self._doors, self._herald = Doors(view), Herald(view)
        self._dossier: Dossier | None = None
        self._list: Widget = self.runs
        """The list that had the focus last."""
        self._started = ""

    def compose(self) -> ComposeResult:
        yield Vertical(self.runs, self.steps, id="lists")
        yield Vertical(self._pipeline, self.details, self._vacancy)

    def on_mount(self) -> None:
        self.run_worker(self._watch_from_afar(), group="journal")

    def panels(self) -> list[Widget]:
        return [self.runs, self.steps, self._vacancy if self._vacancy.display else self.details]

    def helpers(self) -> list[object]:
        view = self._view
        filtered = [self.runs.list] if view.panel is self.runs else []
        return [*filtered, self, self.details, self.runs, self._doors, Pausing(view), Steering(view), Taking(view)]

    def hints(self) -> Mapping[str, str]:
        if self.runs.box and self.runs.box.has_focus:
            return {"enter": "Keep the filter", "back": "Show all", "down": "", "up": ""}
        moves = self._view.run_hints()
        first = {"scene": "", "review": ""} if "diff" in moves else {"scene": ""}
        own = {"prompt": "", "rewind": ""} if self._list is self.steps else {}
        own |= {"back": "Show all"} if self.runs.box and self._view.panel is self.runs else {}
        own |= {"pause": "Go on"} if self.run and self.run.state.paused else {}
        last = {
            "search": "Filter",
            "pause": own.get("pause", ""),
            "explore": "",
            "dashboard": "",
            "settings": "",
            "quit": "",
        }
        tabs = {"next_tab": "Tab"} if self.run else {}
        return own | first | dict(list(moves.items())[:4]) | {"task": ""} | tabs | moves | last

    @property
    def run(self) -> Dossier | None:
        if not (state := self.runs.list.current):
            return None
        return self._dossier if self._dossier and self._dossier.state is state else Dossier(state)

    @property
    def step(self) -> Step | None:
        return self.steps.current.step if self.steps.current and self.run is self._dossier else None

    @property
    def step_in_diff(self) -> Step | None:
        return self.step if self._list is self.steps and self.details.tab is self.details.diff else None

    async def reload(self, journal: Journal) -> bool:
        await self.runs.reload(journal)
        if self._started and self.runs.select(self._started):
            self._started = ""
            self._doors.follow_new_run()
        self._herald.look(self._board.states)
        state = self.runs.list.current
        self._pipeline.display = self.details.display = bool(state)
        self._vacancy.display = not state
        if not state:
            self.steps.show_none()
            self._vacancy.explain(is_filtered=bool(self._board.states))
            return False
        self._dossier = run = await staged(journal, await read_dossier(journal, state, self._dossier))
        self.steps.show_run(run, stay=self.details.is_scrolled_back, for_prompt=self.details.tab is self.details.prompt)
        self.steps.when_empty("None has begun." + f" {key_of('resume')} goes on." * ("resume" in self.hints()))
        boxes = progress.boxes(run)
        begun = [(box.tone == "busy", at) for at, box in enumerate(boxes) if box.tone != "detail"]
        self._pipeline.show_steps(boxes, max(begun)[1] if begun else 0)
        await self.details.show(journal, run, self.step, of_step=self._list is self.steps)
        return state.status == "running"

    async def _watch_from_afar(self) -> None:
        """For the bell, while another screen is in front."""
        while True:
            if not self._view.is_in_sight:
                with suppress(Exception):  # the screen in front says what is wrong with the journal
                    await self._board.refresh(await self._view.desk.journal())
                    self._herald.look(self._board.states)
            await asyncio.sleep(_WATCH_SECONDS)

    def await_run(self, run_id: str) -> None:
        """Select it once it is listed."""
        self._started, self.details.pinned = run_id, False
        self.runs.show_all()

    def on_descendant_focus(self) -> None:
        if self._view.panel in (self.runs, self.steps):
            self._list = self._view.panel
            self._view.stir()

    def on_cursor_view_moved(self, event: CursorView.Moved) -> None:
        if event.view is self.steps and self.details.tab is self.details.evidence:
            self.details.pinned = False  # the evidence is the same for every step
        self._view.stir()

    @offer("enter")
    def go_in(self) -> None:
        view = self._view
        if view.focused is self.runs.box:
            view.set_focus(self.runs.list)
        elif view.panel is not self.details:
            view.next_panel()
        elif self.details.tab is self.details.diff:
            view.perform("review")

    @offer("right")
    def go_right(self) -> None:
        self._view.go_to(self.panels()[-1])

    @offer("left")
    def go_left(self) -> None:
        self._view.go_to(self._list)

    @offer("back")
    def back_out(self) -> None:
        view = self._view
        if view.panel is self.runs:
            self.runs.show_all()
        view.go_to(self._list if view.panel is self.details else self.runs)
