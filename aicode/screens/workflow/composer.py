"""The task box, with the agents and checks that a task would get."""

from collections.abc import Callable

from textual import work
from textual.app import ComposeResult
from textual.containers import VerticalGroup

from aicode.errors import UsageError, explain, suggest
from aicode.screens.dialogs import Confirm
from aicode.screens.view import View
from aicode.screens.workflow import planner
from aicode.screens.workflow.choices import COMMANDS, Choices, Strategy, command_in
from aicode.screens.workflow.pickers import Pickers
from aicode.screens.workflow.suggestions import action_commands
from aicode.screens.workflow.task_box import TaskBox
from aicode.text import one_line, plain
from aicode.widgets.actions import key_of
from aicode.widgets.ink import content, mark
from aicode.widgets.note import Note
from aicode.widgets.offers import offer

_FRAME = 4
"""The columns that the border and padding take."""
_MOST_ADVICE = 4


class Composer(VerticalGroup):
    def __init__(self, view: View, on_started: Callable[[str], None]) -> None:
        super().__init__(id="composer", classes="panel")
        self._view, self._desk, self._on_started = view, view.desk, on_started
        self.choices = self._previewed = Choices()
        self.has_previewed = self._is_starting = False
        self.box, self._plan, self.pickers = TaskBox(view), Note(id="plan"), Pickers(view, self)
        self._shared = self._desk.task
        self.border_title, self.border_subtitle = "1 Task", str(self.choices)

    def compose(self) -> ComposeResult:
        yield self.box
        yield self._plan

    def hints(self) -> dict[str, str]:
        if self.box.suggestions.display:
            return {"next_panel": "Complete", "back": "Close"}
        picks = "workflow" if self.choices_as_typed.strategy == "workflow" else "agents"
        first = {"enter": "Start", "race": "", "strategy": "", picks: "", "back": "Runs", "agents": ""}
        return first | dict.fromkeys(["newline", "edit", "history", "settings", "palette", "explore"], "")

    @property
    def choices_as_typed(self) -> Choices:
        return self.choices.for_text(self.box.text)[0]

    def on_text_area_changed(self) -> None:
        self._desk.task = self._shared = self.box.text
        if self.choices_as_typed != self._previewed:
            self.preview()

    def on_descendant_focus(self) -> None:
        self.call_after_refresh(self.preview)  # the config, or what is installed, may have changed meanwhile

    def come_back(self) -> None:
        """Another screen may have left a task on the desk, or changed the settings."""
        if self._desk.task != self._shared:
            self.box.put(self._desk.task)
            self._view.go_to(self)
        if self.has_previewed:
            self.preview()

    def add(self, text: str) -> None:
        self.box.add(text)
        self._view.go_to(self)

    def choose(self, choices: Choices) -> None:
        self.choices = choices
        self.preview()
        self._view.go_to(self)

    def preview(self) -> None:
        self._previewed = self.choices_as_typed
        self.border_subtitle = content([(str(self._previewed), "")])
        self._view.show_hints()
        self._show_plan()

    @work(group="plan", exclusive=True)
    async def _show_plan(self) -> None:
        try:
            await self.pickers.read_menu()
            draft = await planner.draft(self._desk, planner.ANY_TASK, self._previewed)
            self._plan.show(*planner.plan_lines(draft.plan, self.app.size.width - _FRAME))
        except Exception as error:
            first, *rest = plain(explain(error)).split("\n")
            rest.append(f"{self._view.key_for('settings') or key_of('settings')} opens the settings.")
            if len(rest) > _MOST_ADVICE:  # the last two say what to do. Starting a task tells it whole
                rest[:-2] = [f"{rest[0]}  (and {len(rest) - 3} more)"]
            self._plan.show([mark("bad"), (first, "")], *([(line, "")] for line in rest))
            if not self.has_previewed:
                self._offer_to_mend(error)
        self.has_previewed = True

    def _offer_to_mend(self, error: Exception) -> None:
        """The app opens at a mistake in the config, unless the user has begun something else."""
        from aicode.config.document import ConfigError

        if isinstance(error, ConfigError) and self._view.is_active and self.box.has_focus and not self.box.text:
            self._view.perform("settings")

    @offer("edit")
    def edit(self) -> None:
        self._view.go_to(self)
        self.box.edit_outside()

    @offer("enter")
    async def enter(self) -> None:
        if command := command_in(self.box.value, action_commands(self._view)):
            await self._obey(*command)
        else:
            await self._start()

    @offer("race")
    async def race(self) -> None:
        if not self.box.text.strip():
            raise UsageError(f"There is no task to race. Write one, or press {key_of('history')} for an earlier one.")
        await self._start("race")

    async def _obey(self, name: str, argument: str) -> None:
        typed = self.box.text
        if name not in COMMANDS or (name in ("workflow", "agents") and not argument):
            self._clear(typed)
            return self._view.perform(action_commands(self._view)[name])
        choices = self.choices.after(name, argument)
        if name in ("workflow", "agents"):  # a wrong name stays in the box, to be mended
            menu = await self.pickers.read_menu()
            known = [option.value for option in (menu.agents if name == "agents" else menu.workflows)]
            for each in choices.agents if name == "agents" else [choices.workflow]:
                if each not in known:
                    raise UsageError(f"Unknown {name.removesuffix('s')} '{one_line(each)}'. {suggest(each, known)}")
        self._clear(typed)
        return self.choose(choices)

    async def _start(self, strategy: Strategy | None = None) -> None:
        if self._is_starting:
            raise UsageError("That task is being started.")
        typed, (choices, task) = self.box.text, self.choices.for_text(self.box.value)
        self._is_starting = True
        try:
            self.preview()
            run_id = await self._launch(task, choices._replace(strategy=strategy or choices.strategy))
        finally:
            self._is_starting = False
        if run_id:
            self._clear(typed)
            self._on_started(run_id)

    async def _launch(self, task: str, choices: Choices) -> str | None:
        from aicode.engines.control import steering
        from aicode.engines.control.order import check_text

        desk = self._desk
        # Only a review can do without a task.
        if task.strip() or (await planner.draft(desk, planner.ANY_TASK, choices)).plan.review_base is None:
            check_text(task, "task")
        draft = await planner.draft(desk, task if task.strip() else None, choices)
        if draft.consent:
            from aicode.engines.control.planning import grant

            question = Confirm("Trust this project?", planner.consent_text(draft.consent), "Go ahead, and remember")
            if not await question.ask(self):
                return None
            await grant(await desk.journal(), desk.checkout, draft.consent)
        return await steering.start(await desk.journal(), desk.checkout, draft.plan)

    def _clear(self, typed: str) -> None:
        """What was typed meanwhile stays."""
        if self.box.text.startswith(typed):
            *above, last = typed.split("\n")
            self.box.delete((0, 0), (len(above), len(last)))
            self._desk.task = self._shared = self.box.text  # now, or /quit would ask about itself
