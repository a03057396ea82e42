"""The first screen. Its first frame holds only the task box, so that typing never waits for the rest to load."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.widget import Widget

from aicode.screens.desk import Desk
from aicode.screens.run_view import RunView
from aicode.screens.workflow.composer import Composer
from aicode.widgets.offers import offer
from aicode.widgets.text_box import TextBox

if TYPE_CHECKING:
    from aicode.engines.control.board import Dossier
    from aicode.engines.runs.journal import Journal
    from aicode.engines.runs.state import Step
    from aicode.screens.workflow.details import Details
    from aicode.screens.workflow.lower import Lower
    from aicode.screens.workflow.runs import RunsPanel


class WorkflowScreen(RunView):
    AUTO_FOCUS = "#task"
    VERTICAL_BREAKPOINTS = [(0, "-short"), (30, "-tall")]  # noqa: RUF012

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.composer, self.is_whole = Composer(self, self._on_started), False
        self._mounting = asyncio.Lock()

    @cached_property
    def lower(self) -> Lower:
        from aicode.screens.workflow.lower import Lower

        return Lower(self)

    def compose(self) -> ComposeResult:
        self.is_whole = self is not self.app.screen_stack[0]
        yield from [self.composer, self.lower, self.key_bar] if self.is_whole else [self.composer, self.key_bar]

    def on_mount(self) -> None:
        self.call_after_refresh(lambda: self.run_worker(self._make_whole()))

    async def _make_whole(self) -> None:
        async with self._mounting:
            if not self.is_whole:
                await self.mount(self.lower)
                self.is_whole = True
                self.show_hints()

    @property
    def runs(self) -> RunsPanel:
        return self.lower.runs

    @property
    def details(self) -> Details:
        return self.lower.details

    @property
    def run(self) -> Dossier | None:
        return self.lower.run if self.is_whole else None

    @property
    def step(self) -> Step | None:
        return self.lower.step

    def panels(self) -> list[Widget]:
        return [self.composer, *(self.lower.panels() if self.is_whole else [])]

    def helpers(self) -> Iterable[object]:
        lower = self.lower.helpers() if self.is_whole else []
        return [self.composer, self.composer.pickers, *lower, *super().helpers()]

    def hints(self) -> Mapping[str, str]:
        return self.composer.hints() if self.panel is self.composer else self.lower.hints()

    async def action_perform(self, name: str, key_position: int = 0) -> None:
        suggestions = self.composer.box.suggestions
        await self._make_whole()
        if isinstance(self.focused, TextBox):
            await self.focused.caught_up()
        if name == "next_panel" and suggestions.word and await suggestions.catch_up():
            suggestions.accept()
        elif name == "back" and suggestions.display:
            suggestions.close()
        else:
            await super().action_perform(name, key_position)

    async def reload(self, journal: Journal) -> bool:
        await self._make_whole()
        return await self.lower.reload(journal)

    def _on_started(self, run_id: str) -> None:
        self.lower.await_run(run_id)
        if self.is_whole and self.panel is self.composer and not self.composer.box.text:
            self.go_to(self.runs)

    def on_screen_resume(self) -> None:
        self.composer.come_back()

    @offer("task")
    def new_task(self) -> None:
        self.go_to(self.composer)
