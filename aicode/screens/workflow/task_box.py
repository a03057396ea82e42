"""The box that tasks are written in: it completes names, recalls earlier tasks and lends its text to an editor."""

import os
from pathlib import Path

from textual import events

from aicode.screens.view import View
from aicode.screens.workflow.choices import COMMANDS
from aicode.screens.workflow.suggestions import Suggestions
from aicode.widgets.actions import keys_of
from aicode.widgets.text_box import TextBox


class TaskBox(TextBox):
    def __init__(self, view: View) -> None:
        hint = "What should be done?  @ names a file, symbol or specialist, / a command"
        super().__init__(view.desk.task, placeholder=hint, id="task")
        self._view, self.suggestions = view, Suggestions(view, self)
        self._earlier: list[str] = []
        self._recalled = 0
        """Where in `_earlier` the text came from."""

    async def on_key(self, event: events.Key) -> None:
        suggestions, enters = self.suggestions, event.key in keys_of("enter") and not event.is_printable
        steps = {"up": -1, "down": 1}.get(event.key, 0)
        # Only a list that the user has seen takes a key from the box.
        if (steps or enters) and suggestions.display and await suggestions.catch_up():
            if steps:
                suggestions.move(steps)
            else:
                self._take_suggestion()
        elif not (steps and await self._recall(-steps)):
            return
        event.stop().prevent_default()

    def on_text_area_selection_changed(self) -> None:
        self.suggestions.follow()

    def on_blur(self) -> None:
        self.call_later(self.suggestions.follow)

    def _take_suggestion(self) -> None:
        """A command that is whole, or takes nothing, is carried out too."""
        word, chosen = self.suggestions.word, self.suggestions.current
        self.suggestions.accept()
        is_alone = chosen and word.startswith("/") and self.text.strip() == chosen.value
        if chosen and is_alone and (word == chosen.value or chosen.value[1:] not in COMMANDS):
            self.submit()

    async def earlier_tasks(self) -> list[str]:
        from aicode.engines.control.board import recent_tasks

        return await recent_tasks(await self._view.desk.journal(), self._view.desk.checkout)

    async def _recall(self, steps: int) -> bool:
        """Only into an empty box, or over a task that was recalled and not touched, so that no words are lost."""
        if not self.text and steps > 0:
            with self._view.acting():
                self._earlier, self._recalled = ["", *await self.earlier_tasks()], 0
        if [self.value] != self._earlier[self._recalled :][:1] or not self.cursor_at_end_of_text:
            return False
        self._recalled = min(max(0, self._recalled + steps), len(self._earlier) - 1)
        self.put(self._earlier[self._recalled])
        self.suggestions.close()
        return True

    def edit_outside(self) -> None:
        """The file stays if it cannot be read back, and the error names it."""
        import tempfile

        from aicode.config.files import read_text
        from aicode.engines.control.order import MAX_TASK_BYTES
        from aicode.screens.explorer.editor import editor_at
        from aicode.screens.handover import hand_over

        before, root = self.value, self._view.desk.checkout.root
        handle, name = tempfile.mkstemp(".md", "aicode-task-")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(f"{before}\n".encode())
            hand_over(self.app, editor_at(root, name, self.cursor_location[0] + 1))
        except Exception:
            Path(name).unlink()
            raise
        after = read_text(Path(name), 2 * MAX_TASK_BYTES)
        if "\r" not in before:
            after = after.replace("\r\n", "\n")
        if after.removesuffix("\n") != before:
            self.put(after.removesuffix("\n"))
        Path(name).unlink()
