"""The actions that lead from the first screen to others. None of those is loaded before it is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from aicode.screens.run_view import no_run
from aicode.screens.scenes import screen_for
from aicode.widgets.actions import key_of
from aicode.widgets.offers import offer

if TYPE_CHECKING:
    from aicode.screens.workflow.screen import WorkflowScreen


class Doors:
    def __init__(self, home: WorkflowScreen) -> None:
        self._home = home

    def _no_run(self) -> str:
        return "" if self._home.run else no_run()

    @offer("explore")
    def explore(self) -> None:
        from aicode.screens.explorer.screen import ExplorerScreen

        home, app = self._home, self._home.app
        if not app.is_screen_installed("explorer"):  # an installed screen keeps its place when it is left
            app.install_screen(ExplorerScreen(home.desk, home.composer.add), "explorer")
        app.push_screen("explorer")
        app.get_screen("explorer", ExplorerScreen).rescan()

    @offer("review", unless=_no_run)
    def review(self) -> None:
        from aicode.screens.review.screen import ReviewScreen

        home = self._home
        assert home.run
        home.app.push_screen(ReviewScreen(home.desk, home.run, home.lower.step_in_diff))

    def _no_scene(self) -> str:
        if (run := self._home.run) and run.state.strategy not in ("team", "race", "swarm"):
            return f"Only a team, a race or a swarm has a screen of its own. {key_of('strategy')} picks one."
        return self._no_run()

    @offer("scene", unless=_no_scene)
    def scene(self) -> None:
        home = self._home
        if home.run and (screen := screen_for(home.desk, home.run.state)):
            home.app.push_screen(screen)

    def follow_new_run(self) -> None:
        """Unless the user has turned to something else meanwhile."""
        if self._home.is_active and self._home.focused is self._home.runs.list:
            self.scene()

    @offer("task_about", unless=_no_run)
    async def task_again(self) -> None:
        home = self._home
        assert home.run
        run_id = home.run.state.id
        home.composer.add((await (await home.desk.journal()).plan(run_id)).task)
