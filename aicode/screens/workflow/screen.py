"""Joins the panels of the first screen: what is selected on the left shows on the right."""

from collections.abc import Iterable, Mapping

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from aicode.engines.control.board import Board, Dossier, read_dossier
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import Step
from aicode.screens.desk import Desk
from aicode.screens.run_view import RunView, no_run
from aicode.screens.steering import Steering
from aicode.screens.taking import Taking
from aicode.screens.workflow.composer import Composer
from aicode.screens.workflow.details import Details
from aicode.screens.workflow.lists import Runs, Steps
from aicode.widgets.actions import key_of
from aicode.widgets.cursor_view import CursorView
from aicode.widgets.offers import offer

_WELCOME = (
    "Write a task above and press {}. An agent works on it in a private copy, your checks judge the result, "
    "and nothing of yours changes until you apply it."
)


class WorkflowScreen(RunView):
    AUTO_FOCUS = "#task"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.composer, self.details = Composer(self, self._on_started), Details(self)
        self.runs, self.steps = Runs(), Steps()
        self._board = Board(desk.checkout)
        self._dossier: Dossier | None = None
        self._list: Widget = self.runs
        """The list that had the focus last."""
        self._started = ""

    def compose(self) -> ComposeResult:
        yield self.composer
        yield Horizontal(Vertical(self.runs, self.steps, id="lists"), self.details)
        yield self.key_bar

    def panels(self) -> list[Widget]:
        return [self.composer, self.runs, self.steps, self.details]

    def helpers(self) -> Iterable[object]:
        return [self.composer, self.details, Steering(self), Taking(self), *super().helpers()]

    def hints(self) -> Mapping[str, str]:
        if self.panel is self.composer:
            return {
                "enter": "Start",
                "newline": "",
                "workflow": "",
                "back": "Runs",
                "settings": "",
                "palette": "",
                "explore": "",
            }
        moves = self.run_hints()
        first = {"review": ""} if "diff" in moves else {}
        own = {"prompt": "", "rewind": ""} if self._list is self.steps else {}
        last = {"explore": "", "settings": "", "quit": ""}
        return own | first | dict(list(moves.items())[:4]) | {"task": "", "next_tab": "Tab"} | moves | last

    @property
    def run(self) -> Dossier | None:
        if not (state := self.runs.current):
            return None
        return self._dossier if self._dossier and self._dossier.state is state else Dossier(state)

    @property
    def step(self) -> Step | None:
        return self.steps.current.step if self.steps.current and self.run is self._dossier else None

    async def reload(self, journal: Journal) -> bool:
        if self.runs.cursor + self.runs.size.height >= len(self.runs.items):
            self._board.want_more()
        await self._board.refresh(journal)
        self.runs.show(self._board.states)
        if self._started and self.runs.select(self._started):
            self._started = ""
        if not (state := self.runs.current):
            self.runs.when_empty("No runs here yet. Each task becomes one.")
            self.steps.when_empty("A run's steps show here.")
            self.details.tab.when_empty(_WELCOME.format(key_of("enter")))
            return False
        self._dossier = run = await read_dossier(journal, state, self._dossier)
        self.steps.show_run(run, stay=self.details.is_scrolled_back)
        await self.details.show(journal, run, self.step, of_step=self._list is self.steps)
        return state.status == "running"

    def _on_started(self, run_id: str) -> None:
        self._started, self.details.pinned = run_id, False
        if self.panel is self.composer and not self.composer.box.text:
            self.go_to(self.runs)

    def on_screen_resume(self) -> None:
        if self.composer.has_previewed:
            self.composer.preview()  # the settings may have been changed meanwhile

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
        if self.panel is not self.details:
            self.next_panel()
        elif self.details.tab is self.details.diff:
            self.perform("review")

    @offer("back")
    def back_out(self) -> None:
        self.go_to(self._list if self.panel is self.details else self.runs)

    @offer("explore")
    def explore(self) -> None:
        from aicode.screens.explorer.screen import ExplorerScreen

        if not self.app.is_screen_installed("explorer"):  # an installed screen keeps its place when it is left
            self.app.install_screen(ExplorerScreen(self.desk, self._begin_task), "explorer")
        self.app.push_screen("explorer")
        self.app.get_screen("explorer", ExplorerScreen).rescan()

    def _begin_task(self, text: str) -> None:
        self.composer.box.add(text)
        self.go_to(self.composer)

    @offer("review", unless=lambda screen: "" if screen.run else no_run())
    def review(self) -> None:
        from aicode.screens.review.screen import ReviewScreen

        assert self.run
        shows_step_diff = self._list is self.steps and self.details.tab is self.details.diff
        self.app.push_screen(ReviewScreen(self.desk, self.run, self.step if shows_step_diff else None))
