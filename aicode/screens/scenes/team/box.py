"""Where the user writes to the team. A message may begin with `@` and a role, which Tab completes."""

import re
from collections.abc import Sequence

from textual import events
from textual.message import Message

from aicode.widgets.actions import keys_of
from aicode.widgets.text_box import TextBox

_MENTION = re.compile(r"\s*@([\w-]*)")


class MessageBox(TextBox):
    class Left(Message):
        """Tab, with nothing to complete."""

    class Sent(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    names: Sequence[str] = ()

    @property
    def matches(self) -> list[str]:
        """The names that could complete what is being typed."""
        if not (begun := _MENTION.fullmatch(self.text)):
            return []
        found = [name for name in self.names if f"_{begun[1].lower()}" in f"_{name.lower()}"]
        return sorted(found, key=lambda name: not name.lower().startswith(begun[1].lower()))

    @property
    def mention(self) -> str:
        return begun[1] if (begun := _MENTION.match(self.text)) else ""

    def address(self, name: str) -> None:
        """Begin the message with this name, in place of any other."""
        rest = self.text[begun.end() :] if (begun := _MENTION.match(self.text)) else self.text
        self.replace(f"@{name} {rest.lstrip()}", (0, 0), self.document.end, maintain_selection_offset=False)

    def put(self, value: str) -> None:
        self.clear()
        self.add(self._stand_in(value))

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        """Tab too, so that it keeps its place among letters that arrive at once."""
        return key in keys_of("next_panel") or super().check_consume_key(key, character)

    async def on_key(self, event: events.Key) -> None:
        if event.key in keys_of("next_panel") and not event.is_printable:
            event.stop().prevent_default()
            if self.matches:
                self.address(self.matches[0])
            else:
                self.post_message(self.Left())

    def submit(self) -> None:
        self.post_message(self.Sent(self.value))
        self.clear()
