"""The base of every screen and dialog: it turns a key of the action table into a call of whatever offers it."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import ClassVar, TypeVar

from textual.actions import SkipAction
from textual.binding import BindingsMap
from textual.notifications import SeverityLevel
from textual.screen import Screen

from aicode.text import clip, plain
from aicode.widgets.actions import bindings, key_of
from aicode.widgets.key_bar import Hint, KeyBar
from aicode.widgets.offers import Offer, offers_of
from aicode.widgets.text_box import TextBox

T = TypeVar("T")


class KeyedScreen(Screen[T], inherit_bindings=False):
    ALWAYS_HINTED: ClassVar[Mapping[str, str]] = {}

    def __init__(self) -> None:
        super().__init__()
        self.ready = asyncio.Event()
        self.key_bar = KeyBar()
        self.key_position = 0
        """Which of its action's keys was pressed last."""
        self.take_keys()

    def take_keys(self) -> None:
        self._bindings = BindingsMap(bindings())

    def on_screen_resume(self) -> None:
        self.take_keys()  # they may have been changed in the studio
        self.show_hints()

    def helpers(self) -> Iterable[object]:
        """Whatever offers actions here, besides the focused widget and those around it."""
        return ()

    def hints(self) -> Mapping[str, str]:
        """The actions for the footer, the most useful first, each with a label if not the table's."""
        return {}

    def panel_hints(self) -> Mapping[str, str]:
        """Those that go first, for the sake of the panel that has the focus."""
        return {}

    def offers(self) -> dict[str, Offer]:
        return offers_of([*(self.focused or self).ancestors_with_self, *self.helpers()])

    def carry_out(self, offer: Offer) -> None:
        offer.do()

    def perform(self, name: str) -> None:
        if offer := self.offers().get(name):
            if reason := offer.why_not():
                self.tell(reason, severity="warning")
            else:
                self.carry_out(offer)

    async def action_perform(self, name: str, key_position: int = 0) -> None:
        if name == "back":  # a long notification covers a panel, and Textual leaves it only to the mouse
            self.app.clear_notifications()
        if name not in self.offers():
            raise SkipAction
        self.key_position = key_position
        self.perform(name)
        # If that opens a dialog, the keys typed ahead are for the dialog, and must wait for it.
        await asyncio.sleep(0)
        if isinstance(top := self.app.screen, KeyedScreen):
            await top.ready.wait()

    def tell(self, text: str, *, severity: SeverityLevel = "information") -> None:
        seconds = 15 if severity == "error" else 3 + len(text) / 30
        self.app.clear_notifications()
        self.app.notify(plain(clip(text, 1000)).expandtabs(4), severity=severity, timeout=seconds, markup=False)

    def key_for(self, name: str) -> str:
        """A key that works where the focus is now, as shown, if there is one."""
        box = self.focused
        return key_of(name, taken=lambda key: isinstance(box, TextBox) and box.hides(name, key))

    def show_hints(self) -> None:
        offers = self.offers()

        def usable(labels: Mapping[str, str]) -> list[Hint]:
            actions = (offers[name].action for name in labels if name in offers and not offers[name].why_not())
            hints = (Hint(each.name, self.key_for(each.name), labels[each.name] or each.label) for each in actions)
            return [hint for hint in hints if hint.key]

        first = self.panel_hints()
        self.key_bar.show(usable({**first, **self.hints(), **first}), usable(self.ALWAYS_HINTED))

    def on_mount(self) -> None:
        self.ready.set()  # first, or after an error here every key would wait for ever
        if self.AUTO_FOCUS:
            self.set_focus(self.query(self.AUTO_FOCUS).first())
        self.show_hints()

    def on_descendant_focus(self) -> None:
        self.show_hints()

    def on_text_box_submitted(self) -> None:
        self.perform("enter")
