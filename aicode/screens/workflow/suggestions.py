"""The list under the task box, which completes the `@name` or `/command` at the cursor."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from rich.cells import cell_len
from textual import events

from aicode.screens.dialogs import Option
from aicode.screens.view import View
from aicode.screens.workflow.choices import COMMANDS
from aicode.widgets.actions import ACTIONS, GROUPS, MOVING
from aicode.widgets.ink import fit, tail
from aicode.widgets.listing import Listing, Sides
from aicode.widgets.text_box import TextBox

if TYPE_CHECKING:
    from aicode.screens.workflow.mentions import Mentions

_MENTION = re.compile(r"(?<![\w@/.`-])@[^\s@`]{0,200}\Z")
_NO_COMMANDS = {"task", "newline", *(action.name for action in GROUPS[MOVING])}


def action_commands(view: View) -> dict[str, str]:
    """Each command's name, with its action's."""
    offers = view.offers()
    return {name.replace("_", "-"): name for name in ACTIONS if name in offers and name not in _NO_COMMANDS}


class Suggestions(Listing[Option]):
    can_focus = False

    def __init__(self, view: View, box: TextBox) -> None:
        super().__init__(self._sides, lambda option: option.value, id="suggestions")
        self._view, self._box = view, box
        self._mentions: Mentions | None = None
        self._shown_for = self._closed_at = ""
        self._label_width, self._is_renewed = 0, False
        self.display = False

    @property
    def word(self) -> str:
        """What would be completed, if anything."""
        row, column = self._box.cursor_location
        before = self._box.document.get_line(row)[:column]
        found = _MENTION.search(before[-300:]) or (None if row else re.fullmatch(r"/[\w-]*", before))
        return found[0] if found and self._box.has_focus else ""

    def follow(self) -> None:
        if self.word or self._shown_for or self._closed_at:
            self.run_worker(self.catch_up, group="suggestions", exclusive=True)  # type: ignore[arg-type]

    async def catch_up(self) -> bool:
        """Whether there is anything to choose from."""
        word, options = self.word, []
        if word != self._closed_at:
            self._closed_at = ""
            with self._view.acting():
                options = await self._mentioned(word[1:]) if word.startswith("@") else self._commands(word)
        if options and not self.parent:
            self._view.mount(self, after=self._box)
        if word == self.word:
            self._label_width = max((cell_len(option.label) for option in options), default=0)
            has_chosen = word == self._shown_for and self.cursor  # better matches may arrive late
            self.show(options)
            if not has_chosen:
                self.put_cursor(0)
            self._shown_for, self.display = word, bool(options)
            self._is_renewed &= word.startswith("@")
            self.refresh()
            self._view.show_hints()
        return self.display

    def close(self) -> None:
        """Until the word changes."""
        self._closed_at, self.display = self.word, False
        self._view.show_hints()

    def accept(self) -> None:
        if option := self.current:
            row, column = self._box.cursor_location
            place = (row, column - len(self.word)), (row, column)
            self._box.replace(f"{option.value} ", *place, maintain_selection_offset=False)
            self.close()

    def on_click(self, event: events.Click) -> None:
        if event.get_content_offset(self) is not None:
            self.call_later(self.accept)  # once the cursor is on the row

    async def _mentioned(self, word: str) -> list[Option]:
        from aicode.screens.workflow.mentions import Mentions

        desk = self._view.desk
        mentions = self._mentions = self._mentions or Mentions(desk)

        async def renew() -> None:
            with self._view.acting():
                await mentions.renew(self.follow)

        if not self._is_renewed and not desk.is_under_way("mentions"):
            desk.send_on_errand("mentions", renew())
        self._is_renewed = True
        return await mentions.matching(word)

    def _commands(self, word: str) -> list[Option]:
        if not word:
            return []
        offers, typed = self._view.offers(), word[1:].lower()
        found = [Option(f"/{name}", f"/{name}", does, takes) for name, (takes, does) in COMMANDS.items()]
        for command, name in action_commands(self._view).items():
            if command not in COMMANDS and (command == typed or not offers[name].why_not()):
                found.append(Option(f"/{command}", f"/{command}", ACTIONS[name].help))
        found = [option for option in found if typed in f"{option.value} {option.detail}".lower()]
        return sorted(found, key=lambda option: (option.value != word, not option.value.startswith(word)))

    def _sides(self, option: Option) -> Sides:
        room = min(self._label_width, self.width * 3 // 5)
        label = fit([(tail(option.label, room), "")], room)
        return [*label, (f"  {option.key:<10}  ", "$busy"), (option.detail, "$muted")], []
