"""The YAML panel: the text of one of the draft's files, kept in step with the forms."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from textual import work

from aicode.config.document import Key
from aicode.config.spelling import parse_key
from aicode.engines.control.config_draft import ConfigDraft
from aicode.engines.control.config_files import Layer
from aicode.errors import UsageError
from aicode.screens.studio.about import short_path
from aicode.widgets.ink import content
from aicode.widgets.yaml_editor import YamlEditor

_PAUSE_SECONDS = 0.08
_UNREADABLE = "Mend it in another program. It shows here once it can be read."


class Source(YamlEditor):
    def __init__(self, draft: ConfigDraft, on_reviewed: Callable[[], None]) -> None:
        super().__init__(id="yaml")
        self._draft, self._on_reviewed, self.file = draft, on_reviewed, draft.target
        self._in_step: tuple[Layer, str, str] | None = None
        """The file, its text and the editor's, when they last agreed. The editor's has keys hidden."""
        self._typed: str | None = None

    def show(self, file: Layer) -> None:
        self.take_in()
        self.file, self.read_only = file, bool(file.unreadable)
        self.placeholder = "" if file.unreadable else "This file is empty. Type here, or use the form."
        if not self._in_step or self._in_step[:2] != (file, file.text):
            place = self.cursor_location
            self.load_text(self._draft.secrets.hide(file.text))
            self.move_cursor(place)
            self._in_step = file, file.text, self.text
        self.border_title = content([(f"3 {short_path(self._draft, file.path)}", "")])
        found = (each for each in reversed(self._draft.problems) if each.path == file.path)
        said = {min(each.line, self.document.line_count): each.problem.split(": ", 1)[-1] for each in found}
        self.show_problems({1: _UNREADABLE} if file.unreadable else self._draft.secrets.hide(said))

    def take_in(self) -> None:
        """Give the draft what was typed, if anything."""
        if not self._in_step or self.text == self._in_step[2]:
            return
        if self.file.text != self._typed:  # so that one undo takes back a spell of typing
            self._draft.history.append((self.file, self.file.text))
        self.file.text = self._typed = self._draft.secrets.reveal(self.text)
        self._in_step = self.file, self.file.text, self.text

    def on_text_area_changed(self) -> None:
        self.take_in()
        if self._draft.is_behind:
            self._review()

    @work(exclusive=True)
    async def _review(self) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        with suppress(UsageError):
            await asyncio.to_thread(self.file.document)  # the slow part, which the review then finds done
        self._draft.review()
        self._on_reviewed()

    @property
    def key(self) -> Key:
        """Of the setting on the cursor's line."""
        if not self._draft.is_behind:
            with suppress(UsageError):
                here = (key for key, line in self.file.document().lines.items() if line == self.cursor_location[0] + 1)
                return parse_key("".join(f"[{part}]" for part in next(here, ())))
        return ()
