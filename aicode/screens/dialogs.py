"""Questions to the user. Enter goes ahead, and Esc backs out."""

import asyncio
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from aicode.screens.keyed import KeyedScreen
from aicode.widgets.actions import keys_of, text_of
from aicode.widgets.ink import Paragraph, content
from aicode.widgets.listing import Listing, Sides
from aicode.widgets.offers import offer
from aicode.widgets.page import Page
from aicode.widgets.text_box import TextBox

T = TypeVar("T")
_WIDEST_LABEL = 36


class Answer(TextBox):
    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        """Enter is the dialog's, so that the keys right behind it reach whatever comes next."""
        return bool(text_of(key)) if key in keys_of("enter") else super().check_consume_key(key, character)


class Dialog(KeyedScreen[T], ModalScreen[T]):
    def __init__(self, title: str, text: Sequence[Paragraph], go: str, *parts: Widget) -> None:
        """`go` says what Enter does."""
        super().__init__()
        self._title, self._go, self._parts = title, go, parts
        self._answer: asyncio.Future[T | None] = asyncio.Future()
        self.page = Page(text)
        self.page.display, self.page.can_focus = bool(text), not parts

    def compose(self) -> ComposeResult:
        frame = Vertical(self.page, *self._parts, self.key_bar, id="frame")
        frame.border_title = content([(self._title, "")])
        yield frame

    def hints(self) -> Mapping[str, str]:
        more = {"page_down": "Read on"} if self.page.max_scroll_y else {}
        return {"enter": self._go, "back": "Back", **more}

    def helpers(self) -> Iterable[object]:
        return [self.page]

    async def action_perform(self, name: str, key_position: int = 0) -> None:
        if isinstance(self.focused, TextBox):
            await self.focused.caught_up()
        await super().action_perform(name, key_position)

    def on_page_rewrapped(self) -> None:
        self.call_after_refresh(self.show_hints)

    async def ask(self, screen: Widget) -> T | None:
        """Show it over a screen, and wait for the answer: None if the user backs out."""
        screen.app.clear_notifications()  # they would cover it
        screen.app.push_screen(self)
        return await self._answer

    def close(self, answer: T | None) -> None:
        if self.is_active and not self._answer.done():
            self.dismiss()
            self._answer.set_result(answer)

    @offer("back")
    def back_out(self) -> None:
        self.close(None)

    @offer("quit")
    def give_up(self) -> None:
        self.back_out()


class Notice(Dialog[bool]):
    AUTO_FOCUS = "Page"

    def __init__(self, title: str, text: Sequence[Paragraph]) -> None:
        super().__init__(title, text, "")


class Confirm(Dialog[bool]):
    AUTO_FOCUS = "Page"

    @offer("enter")
    def agree(self) -> None:
        self.close(True)


class Write(Dialog[str]):
    AUTO_FOCUS = "TextBox"

    def __init__(
        self,
        title: str,
        text: Sequence[Paragraph],
        go: str,
        value: str = "",
        placeholder: str = "",
        *,
        replacing: bool = False,
    ) -> None:
        """When `replacing`, the value starts out selected."""
        self.box, self._replacing = Answer(value, placeholder=placeholder), replacing
        super().__init__(title, text, go, self.box)

    def on_mount(self) -> None:
        if self._replacing:
            self.box.select_all()

    def hints(self) -> Mapping[str, str]:
        return {**super().hints(), "newline": ""}

    @offer("enter")
    def submit(self) -> None:
        self.close(self.box.value)


class Option(NamedTuple):
    value: str
    label: str
    detail: str = ""
    key: str = ""
    available: bool = True

    def sides(self, label_width: int) -> Sides:
        label = f"{self.label.ljust(label_width)}  ", "" if self.available else "$muted"
        detail = (self.detail, "$muted") if self.available else (f"– {self.detail}", "italic $muted")
        return [label, detail], [(self.key, "$focus" if self.available else "$muted")]


class _Filter(Answer):
    """While it is empty, it offers each key to `steer` first. Here, since only the box gets keys in their order."""

    def __init__(self, placeholder: str, steer: Callable[[str], bool]) -> None:
        super().__init__(placeholder=placeholder, filters=True)
        self._steer = steer

    async def on_key(self, event: events.Key) -> None:
        if event.is_printable and not self.text and self._steer(event.key):
            event.stop().prevent_default()


class Pick(Dialog[str]):
    """One of several options. Typing narrows them down."""

    AUTO_FOCUS = "TextBox"

    def __init__(
        self,
        title: str,
        options: Sequence[Option],
        text: Sequence[Paragraph] = (),
        first: str = "",
        *,
        free: bool = False,
    ) -> None:
        """When `free`, whatever is typed is an option too."""
        self._free = free
        self._options, self._first, self._words = options, first, list[str]()
        self.box = _Filter("Pick one, or type your own" if free else "Type to filter", self._steer)
        self.list = Listing(self._describe, lambda option: option.value, id="options")
        self.list.can_focus = False
        super().__init__(title, text, "Choose", self.box, self.list)

    def helpers(self) -> Iterable[object]:
        return [self.list]

    def on_mount(self) -> None:
        self.show(self._options)
        self.list.select(self._first)
        self.list.when_empty("" if self._free else "Nothing matches. Try fewer letters.")

    def on_text_area_changed(self) -> None:
        if (words := self.box.text.lower().split()) != self._words:
            self._words = words
            self.show(self._options)
            self.list.put_cursor(0)

    def show(self, options: Sequence[Option]) -> None:
        self._options, words = options, self._words
        self._label_width = min(_WIDEST_LABEL, max((len(option.label) for option in options), default=0))
        found = [o for o in options if all(word in f"{o.label} {o.detail}".lower() for word in words)]
        found.sort(key=lambda option: _distance(option.label.lower(), words))
        if self._free and (typed := self.box.value.strip()) and all(option.value != typed for option in found):
            named = [option for option in found if typed.lower() in option.label.lower()]
            found = [*named, Option(typed, typed, "as typed")]
        self.list.show(found)

    def _steer(self, key: str) -> bool:
        """The letters for down and up move the cursor, unless a word of some option begins with that letter."""
        steps = dict.fromkeys(keys_of("down"), 1) | dict.fromkeys(keys_of("up"), -1)
        if key not in steps or self._free:
            return False
        if any(re.search(rf"(?<![^\W_]){re.escape(key)}", option.label, re.IGNORECASE) for option in self._options):
            return False
        self.on_text_area_changed()
        self.list.move(steps[key])
        return True

    @offer("enter")
    def choose(self) -> None:
        self.on_text_area_changed()
        if self.list.current:
            self.close(self.list.current.value)

    def _describe(self, option: Option) -> Sides:
        return option.sides(self._label_width)


class PickSeveral(Dialog[list[str]]):
    """Those that are marked, in the order of marking, or else the one at the cursor."""

    AUTO_FOCUS = "#options"

    def __init__(self, title: str, options: Sequence[Option], text: Sequence[Paragraph], marked: Iterable[str]) -> None:
        self._options = options
        self._marked = [value for value in marked if any(option.value == value for option in options)]
        self.list = Listing(self._describe, lambda option: option.value, id="options")
        super().__init__(title, text, "Choose", self.list)

    def on_mount(self) -> None:
        self.list.show(self._options)

    def hints(self) -> Mapping[str, str]:
        return {"mark": "", **super().hints()}

    @offer("mark")
    def toggle_mark(self) -> None:
        """The option with no value stands for none of the others."""
        option = self._options[self.list.cursor]
        if not option.value or option.value in self._marked:
            self._marked = [value for value in self._marked if option.value and value != option.value]
        elif option.available:
            self._marked.append(option.value)
        self.list.refresh()

    @offer("enter")
    def choose(self) -> None:
        self.close(self._marked or [self._options[self.list.cursor].value])

    def _describe(self, option: Option) -> Sides:
        left, right = option.sides(min(_WIDEST_LABEL, max(len(option.label) for option in self._options)))
        is_marked = option.value in self._marked or not (option.value or self._marked)
        return [("■ ", "$focus") if is_marked else ("□ ", "$muted"), *left], right


def _distance(label: str, words: list[str]) -> tuple[bool, ...]:
    """The very name comes first, then those that begin with the words, then those that hold them."""
    return label.split() != words, not label.startswith(tuple(words[:1])), not all(word in label for word in words)
