"""Searching and copying, in whichever panel of text has the focus."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.screen import ModalScreen

from aicode.screens.dialogs import Answer
from aicode.screens.keyed import KeyedScreen
from aicode.text import counted, one_line, plain
from aicode.widgets.note import Note
from aicode.widgets.offers import offer
from aicode.widgets.reading import Readable, Searchable

if TYPE_CHECKING:
    from aicode.screens.view import View

_MOST_COPIED = 700_000
"""In bytes. tmux drops a sequence of over a megabyte, and base64 adds a third."""


async def copy(view: View, text: str) -> None:
    """To the clipboard of the machine that the terminal is on, less anything that could act when it is pasted."""
    data = (text := plain(text)).encode()
    if not text.strip():
        return view.tell("There is nothing here to copy.", severity="warning")
    if len(data) > _MOST_COPIED:
        return view.tell("That is too much for a terminal's clipboard. `aicode show` prints it.", severity="warning")
    view.app.copy_to_clipboard(text)
    if os.environ.get("TMUX"):  # by default it ignores a program's OSC 52, but sends its own
        quiet = asyncio.subprocess.DEVNULL
        with suppress(OSError):
            words = "tmux", "load-buffer", "-w", "-"
            tmux = await asyncio.create_subprocess_exec(*words, stdin=asyncio.subprocess.PIPE, stderr=quiet)
            await tmux.communicate(data)
    lines = text.count("\n") + 1
    return view.tell(f"Copied {counted(lines, 'line')}." if lines > 1 else f"Copied: {one_line(text, 60)}")


class Copying:
    def __init__(self, view: View, panel: Readable) -> None:
        self._view, self._panel = view, panel

    @offer("copy")
    async def copy(self) -> None:
        await copy(self._view, self._panel.excerpt_to_copy())


class Searching:
    def __init__(self, panel: Searchable) -> None:
        self._panel = panel

    @offer("search")
    def search(self) -> None:
        self._panel.app.clear_notifications()
        self._panel.app.push_screen(SearchLine(self._panel))


class Matches:
    """Offered only while there is a search, so that these keys have their other uses the rest of the time."""

    def __init__(self, panel: Searchable) -> None:
        self._panel = panel

    @offer("next_remark")
    def next_match(self) -> None:
        self._panel.next_match()

    @offer("back")
    def clear(self) -> None:
        self._panel.seek("")


def readers(view: View) -> list[object]:
    """What offers actions on the panel that has the focus."""
    panel = view.focused
    found: list[object] = [Copying(view, panel)] if isinstance(panel, Readable) else []
    if isinstance(panel, Searchable):
        found += [Searching(panel), *[Matches(panel)] * bool(panel.sought)]
    return found


def reading_hints(view: View) -> Mapping[str, str]:
    if not isinstance(panel := view.focused, Searchable):
        return {}
    searching = {"next_remark": "Next match", "back": "End search", "search": ""} if panel.sought else {}
    return {**searching, **panel.hints()}


class SearchLine(KeyedScreen[None], ModalScreen[None]):
    """Takes the footer's place, and leaves the panel in view."""

    AUTO_FOCUS = "TextBox"

    def __init__(self, panel: Searchable) -> None:
        super().__init__()
        self._panel, self._from_end = panel, panel.place_count - panel.reading_place
        self._box = Answer(placeholder="Search", filters=True)

    def compose(self) -> ComposeResult:
        label = Note()
        label.show([(" Find", "bold $focus")])
        yield Horizontal(label, self._box, self.key_bar)

    def hints(self) -> Mapping[str, str]:
        return {"enter": "Done", "down": "Next", "up": "Previous"}

    async def action_perform(self, name: str, key_position: int = 0) -> None:
        await self._box.caught_up()
        self.on_text_area_changed()
        await super().action_perform(name, key_position)

    def on_text_area_changed(self) -> None:
        if self._box.value != self._panel.sought:  # counted from the end, since earlier output may be put in meanwhile
            self._panel.seek(self._box.value, self._panel.place_count - self._from_end)

    @offer("down")
    def next_match(self) -> None:
        self._panel.next_match()

    @offer("up")
    def previous_match(self) -> None:
        self._panel.next_match(-1)

    @offer("enter")
    def close(self) -> None:
        if self.is_active:
            self.dismiss()

    @offer("back")
    def give_up(self) -> None:
        self._panel.seek("")
        self.close()

    @offer("quit")
    def interrupt(self) -> None:
        self.give_up()
