"""Joins the panels of the first screen: what is selected on the left shows on the right."""

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import suppress

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from aicode.engines.control.board import Board, Dossier, read_dossier
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import Step
from aicode.screens.desk import Desk
from aicode.screens.herald import Herald
from aicode.screens.run_view import RunView
from aicode.screens.scenes.pausing import Pausing
from aicode.screens.steering import Steering
from aicode.screens.taking import Taking
from aicode.screens.workflow import progress
from aicode.screens.workflow.composer import Composer
from aicode.screens.workflow.details import Details
from aicode.screens.workflow.doors import Doors
from aicode.screens.workflow.runs import RunsPanel
from aicode.screens.workflow.steps import Steps
from aicode.widgets.actions import key_of
from aicode.widgets.cursor_view import CursorView
from aicode.widgets.offers import offer
from aicode.widgets.pipeline import Pipeline
from aicode.widgets.text_box import TextBox

_WELCOME = (
    "Write a task above and press {}. An agent works on it in a private copy, your checks judge the result, "
    "and nothing of yours changes until you apply it."
)
_WATCH_SECONDS = 1


class WorkflowScreen(RunView):
    AUTO_FOCUS = "#task"
    VERTICAL_BREAKPOINTS = [(0, "-short"), (30, "-tall")]  # noqa: RUF012

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._board = Board(desk.checkout)
        self.composer, self.details = Composer(self, self._on_started), Details(self)
        self.runs, self.steps, self._pipeline = RunsPanel(self, self._board), Steps(), Pipeline(id="progress")
        self._doors, self._herald = Doors(self), Herald(self)
        self._dossier: Dossier | None = None
        self._list: Widget = self.runs
        """The list that had the focus last."""
        self._started = ""

    def compose(self) -> ComposeResult:
        yield self.composer
        lists = Vertical(self.runs, self.steps, id="lists")
        yield Horizontal(lists, Vertical(self._pipeline, self.details, id="selected"))
        yield self.key_bar

    def on_mount(self) -> None:
        self.call_after_refresh(lambda: self.run_worker(self._watch_from_afar(), group="journal"))

    def panels(self) -> list[Widget]:
        return [self.composer, self.runs, self.steps, self.details]

    def helpers(self) -> Iterable[object]:
        filtered = [self.runs.list] if self.panel is self.runs else []
        panels = [*filtered, self.composer, self.composer.pickers, self.details, self.runs]
        return [*panels, self._doors, Pausing(self), Steering(self), Taking(self), *super().helpers()]

    def hints(self) -> Mapping[str, str]:
        if self.composer.box.suggestions.display:
            return {"next_panel": "Complete", "back": "Close"}
        if self.panel is self.composer:
            picks = "workflow" if self.composer.choices_as_typed.strategy == "workflow" else "agents"
            first = {"enter": "Start", "race": "", "strategy": "", picks: "", "back": "Runs", "agents": ""}
            return first | dict.fromkeys(["newline", "edit", "history", "settings", "palette", "explore"], "")
        if isinstance(self.focused, TextBox) and self.panel is self.runs:
            return {"enter": "Keep the filter", "back": "Show all", "down": "", "up": ""}
        moves = self.run_hints()
        first = {"scene": "", "review": ""} if "diff" in moves else {"scene": ""}
        own = {"prompt": "", "rewind": ""} if self._list is self.steps else {}
        search = {"search": "Search" if self.panel is self.details else "Filter"}
        pause = "Go on" if self.run and self.run.state.paused else ""
        last = search | {"pause": pause, "explore": "", "dashboard": "", "settings": "", "quit": ""}
        return own | first | dict(list(moves.items())[:4]) | {"task": "", "next_tab": "Tab"} | moves | last

    async def action_perform(self, name: str, key_position: int = 0) -> None:
        suggestions = self.composer.box.suggestions
        if isinstance(self.focused, TextBox):
            await self.focused.caught_up()
        if name == "next_panel" and suggestions.word and await suggestions.catch_up():
            suggestions.accept()
        elif name == "back" and suggestions.display:
            suggestions.close()
        else:
            await super().action_perform(name, key_position)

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
        self._pipeline.display, self.details.visible = bool(state), bool(state or not self._board.states)
        if not state:
            self.steps.show_none()
            self.steps.when_empty("A run's steps show here.")
            self.details.tab.when_empty(_WELCOME.format(key_of("enter")))
            return False
        self._dossier = run = await read_dossier(journal, state, self._dossier)
        self.steps.show_run(run, stay=self.details.is_scrolled_back)
        self.steps.when_empty("None has begun." + f" {key_of('resume')} goes on." * (state.status == "interrupted"))
        boxes = progress.boxes(run)
        begun = [(box.tone == "busy", at) for at, box in enumerate(boxes) if box.tone != "detail"]
        self._pipeline.show_steps(boxes, max(begun)[1] if begun else 0)
        await self.details.show(journal, run, self.step, of_step=self._list is self.steps)
        return state.status == "running"

    async def _watch_from_afar(self) -> None:
        """For the bell, while another screen is in front."""
        while True:
            if not self.is_current:
                with suppress(Exception):  # the screen in front says what is wrong with the journal
                    await self._board.refresh(await self.desk.journal())
                    self._herald.look(self._board.states)
            await asyncio.sleep(_WATCH_SECONDS)

    def _on_started(self, run_id: str) -> None:
        self._started, self.details.pinned = run_id, False
        self.runs.show_all()
        if self.panel is self.composer and not self.composer.box.text:
            self.go_to(self.runs)

    def on_screen_resume(self) -> None:
        self.composer.come_back()

    def on_descendant_focus(self) -> None:
        if self.panel in (self.runs, self.steps):
            self._list = self.panel
            self.stir()

    def on_cursor_view_moved(self, event: CursorView.Moved) -> None:
        if event.view is self.steps and self.details.tab is self.details.evidence:
            self.details.pinned = False  # the evidence is the same for every step
        self.stir()

    @offer("task")
    def new_task(self) -> None:
        self.go_to(self.composer)

    @offer("enter")
    def go_in(self) -> None:
        if self.focused is self.runs.box:
            self.set_focus(self.runs.list)
        elif self.panel is not self.details:
            self.next_panel()
        elif self.details.tab is self.details.diff:
            self.perform("review")

    @offer("back")
    def back_out(self) -> None:
        if self.panel is self.runs:
            self.runs.show_all()
        self.go_to(self._list if self.panel is self.details else self.runs)
