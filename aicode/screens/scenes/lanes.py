"""What a race and a swarm share: lanes, one of which is selected, shown in panes that change tabs together."""

from collections.abc import Sequence

from aicode.engines.control.board import Version
from aicode.engines.control.watching import change_of_lane
from aicode.engines.runs.state import State, Step
from aicode.screens.desk import Desk
from aicode.screens.scenes.base import SceneScreen
from aicode.screens.scenes.pane import TABS, Pane
from aicode.widgets.offers import offer


class LanesScreen(SceneScreen):
    def __init__(self, desk: Desk, state: State) -> None:
        super().__init__(desk, state)
        self.tab, self.pinned = TABS[0], False
        """The user chose the tab, so it stays as the run goes on."""

    @property
    def selected_steps(self) -> Sequence[Step]:
        raise NotImplementedError

    @property
    def step(self) -> Step | None:
        return next((step for step in reversed(self.selected_steps) if step.is_work), None)

    def version_of(self, lane: str) -> Version:
        state = self.run.state
        return Version(lane, *change_of_lane(state, lane)) if lane in state.lanes else Version(lane, "", "")

    def choose(self, tab: str) -> None:
        self.tab, self.pinned = tab, True
        self.stir()

    def on_pane_chosen(self, event: Pane.Chosen) -> None:
        self.choose(event.tab)

    def on_cursor_view_moved(self) -> None:
        self.stir()

    def on_resize(self) -> None:
        self.call_after_refresh(self.stir)

    @offer("next_tab")
    def next_tab(self, step: int = 1) -> None:
        self.choose(TABS[(TABS.index(self.tab) + step) % len(TABS)])

    @offer("previous_tab")
    def previous_tab(self) -> None:
        self.next_tab(-1)

    @offer("prompt")
    def toggle_prompt(self) -> None:
        self.choose("transcript" if self.tab == "prompt" else "prompt")
