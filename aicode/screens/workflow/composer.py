"""The task box, with the agents and checks that a task would get."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalGroup

from aicode.engines.control import steering
from aicode.engines.control.order import check_text
from aicode.errors import explain
from aicode.screens.dialogs import Confirm, Option, Pick
from aicode.screens.view import View
from aicode.screens.workflow import planner
from aicode.text import plain, visible
from aicode.widgets.actions import key_of
from aicode.widgets.ink import Paragraph, Span, content, heading, mark, width_of
from aicode.widgets.note import Note
from aicode.widgets.offers import offer
from aicode.widgets.text_box import TextBox

if TYPE_CHECKING:
    from aicode.engines.control.planning import Consent
    from aicode.engines.runs.plan import Plan

_ANY_TASK = "?"
_FRAME = 4
"""The columns that the border and padding take."""


class Composer(VerticalGroup):
    def __init__(self, view: View, on_started: Callable[[str], None]) -> None:
        super().__init__(id="composer", classes="panel")
        self._view, self._desk, self._on_started = view, view.desk, on_started
        self.workflow = "default"
        self._workflows: list[Option] = []
        """Read ahead, so that the picker opens in time for the letters typed next."""
        self._picker: Pick | None = None
        self.has_previewed = False
        self.box = TextBox(placeholder="What should be done?", id="task")
        self._plan = Note(id="plan")
        self.border_title = "1 Task"

    def compose(self) -> ComposeResult:
        yield self.box
        yield self._plan

    def on_text_area_changed(self) -> None:
        self._desk.task = self.box.text

    def on_descendant_focus(self) -> None:
        self.call_after_refresh(self.preview)  # the config, or what is installed, may have changed meanwhile

    def preview(self) -> None:
        self.border_subtitle = content([(f"workflow: {self.workflow}", "")])
        self._show_plan()

    @work(group="plan", exclusive=True)
    async def _show_plan(self) -> None:
        try:
            self._workflows = await self._read_workflows()
            if self._picker:
                self._picker.show(self._workflows)
            draft = await planner.draft(self._desk, _ANY_TASK, self.workflow)
            self._plan.show(*_plan_lines(draft.plan, self.app.size.width - _FRAME))
        except Exception as error:
            first, *rest = plain(explain(error)).split("\n")
            rest.append(f"{self._view.key_for('settings') or key_of('settings')} opens the settings.")
            self._plan.show([mark("bad"), (first, "")], *([(line, "")] for line in rest))
            if not self.has_previewed:
                self._offer_to_mend(error)
        self.has_previewed = True

    def _offer_to_mend(self, error: Exception) -> None:
        """The app opens at a mistake in the config, unless the user has begun something else."""
        from aicode.config.document import ConfigError

        if isinstance(error, ConfigError) and self._view.is_active and self.box.has_focus and not self.box.text:
            self._view.perform("settings")

    async def _read_workflows(self) -> list[Option]:
        return [Option(name, name, about) for name, about in (await planner.workflows(self._desk)).items()]

    @offer("workflow")
    async def pick_workflow(self) -> None:
        self._picker = Pick("Workflow", self._workflows or await self._read_workflows(), first=self.workflow)
        self.preview()  # for a workflow that was added since they were read
        name, self._picker = await self._picker.ask(self._view), None
        if name:
            self.workflow = name
            self.preview()
            self._view.go_to(self)

    @offer("enter")
    async def start(self) -> None:
        desk, workflow, typed, task = self._desk, self.workflow, self.box.text, self.box.value
        end = self.box.document.end
        self.preview()
        # Only a review can do without a task.
        if task.strip() or (await planner.draft(desk, _ANY_TASK, workflow)).plan.review_base is None:
            check_text(task, "task")
        draft = await planner.draft(desk, task if task.strip() else None, workflow)
        if draft.consent:
            from aicode.engines.control.planning import grant

            if not await Confirm("Trust this project?", _consent(draft.consent), "Go ahead, and remember").ask(self):
                return
            await grant(await desk.journal(), desk.checkout, draft.consent)
        run_id = await steering.start(await desk.journal(), desk.checkout, draft.plan)
        if self.box.text.startswith(typed):  # what was typed meanwhile stays
            self.box.delete((0, 0), end)
        self._on_started(run_id)


def _plan_lines(plan: Plan, width: int) -> list[list[Span]]:
    stages: list[Span] = []
    for stage in plan.stages:
        stages += [(" → ", "$muted"), (stage.task, "$muted"), (stage.agent and f" {stage.agent}", "")]
    checks = [span for check in plan.checks for span in ((", ", "$muted"), (check.run, ""))]
    judged = [("checks ", "$muted"), *checks[1:]] if checks else [mark("doubt"), ("no checks", "$doubt")]
    both = [*stages[1:], ("  ·  ", "$muted"), *judged]
    return [both] if width_of(both) <= width else [stages[1:], judged]


def _consent(consent: Consent) -> list[Paragraph]:
    text: list[Paragraph] = []
    for title, lines in consent.sections.items():
        text += [Paragraph(), heading(title), *(Paragraph(visible(line), "", mark("info")) for line in lines)]
    return text[1:]
