"""Where the user types. Enter submits, and what is pasted comes out exactly as it went in."""

import asyncio
import re

from textual import events
from textual.message import Message
from textual.widgets import TextArea

from aicode.text import counted
from aicode.widgets.actions import keys_of, text_of
from aicode.widgets.offers import offer

_LONGEST_PASTE = 2000
_TOKEN = re.compile(r"\[paste \d+: [\d,]+ lines?\]")


class TextBox(TextArea):
    class Submitted(Message):
        pass

    def __init__(self, value: str = "", *, placeholder: str = "", id: str | None = None, filters: bool = False) -> None:
        """A box that `filters` a list leaves it the keys that move up and down."""
        self._pastes: dict[str, str] = {}
        super().__init__(self._stand_in(value), placeholder=placeholder, id=id, highlight_cursor_line=False)
        self.cursor_blink = False
        passed = {"ctrl+c", "ctrl+x", "f6", "f7", "pageup", "pagedown", *(["up", "down"] if filters else [])}
        self._own_keys = set(self._bindings.key_to_bindings) - passed

    @property
    def value(self) -> str:
        return _TOKEN.sub(lambda token: self._pastes.get(token[0], token[0]), self.text)

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return key in (*self._own_keys, *keys_of("enter"), *keys_of("newline")) or bool(text_of(key))

    def hides(self, action: str, key: str) -> bool:
        """Whether the key does something else here than that action."""
        return bool(text_of(key)) if action in ("enter", "newline") else self.check_consume_key(key)

    async def caught_up(self) -> None:
        """Wait until it has dealt with the keys that it was sent so far."""
        done = asyncio.Event()
        if self.call_later(done.set):
            await done.wait()

    def submit(self) -> None:
        self.post_message(self.Submitted())

    @offer("newline")
    def new_line(self) -> None:
        self._type("\n")

    async def on_key(self, event: events.Key) -> None:
        # Here and not through bindings, which lose their place among letters that arrive at once, as over a slow link.
        if event.key in keys_of("enter") and not event.is_printable:
            self.submit()
        elif event.key in keys_of("newline"):
            self.new_line()
        elif event.key in self._own_keys:
            await self.run_action(self._bindings.key_to_bindings[event.key][0].action)
        else:
            return
        event.stop().prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        event.stop().prevent_default()
        # Most terminals send each line break of a paste as a carriage return.
        self._type(self._stand_in(event.text if "\n" in event.text else event.text.replace("\r", "\n")))

    def add(self, text: str) -> None:
        """On a line of its own, after what is there."""
        self.move_cursor(self.document.end)
        self._type(("\n" if self.text.strip() else "") + self._stand_in(text))

    def put(self, value: str) -> None:
        """In place of what is there, which Ctrl+Z brings back."""
        self.replace(self._stand_in(value), (0, 0), self.document.end, maintain_selection_offset=False)

    def _type(self, text: str) -> None:
        self.replace(text, *self.selection, maintain_selection_offset=False)

    def _stand_in(self, text: str) -> str:
        """A token for text that is too long to edit, or that an editor would alter or a terminal act on."""
        if len(text) <= _LONGEST_PASTE and re.sub(r"[\n\t\xa0\u3000]", "", text).isprintable():
            return text
        lines = text.removesuffix("\n").count("\n") + 1
        token = f"[paste {len(self._pastes) + 1}: {counted(lines, 'line')}]"
        self._pastes[token] = text
        return token
