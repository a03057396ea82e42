"""Questions to the user. Enter goes ahead, and Esc backs out."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widget import Widget

from aicode.screens.keyed import KeyedScreen
from aicode.widgets.ink import Paragraph, content
from aicode.widgets.listing import Listing, Sides
from aicode.widgets.offers import offer
from aicode.widgets.page import Page
from aicode.widgets.text_box import TextBox

T = TypeVar("T")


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

    def __init__(self, title: str, text: Sequence[Paragraph], go: str, value: str = "", placeholder: str = "") -> None:
        self.box = TextBox(value, placeholder=placeholder)
        super().__init__(title, text, go, self.box)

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


class Pick(Dialog[str]):
    """One of several options. Typing narrows them down."""

    AUTO_FOCUS = "TextBox"

    def __init__(self, title: str, options: Sequence[Option], text: Sequence[Paragraph] = (), first: str = "") -> None:
        self._options, self._first, self._words = options, first, list[str]()
        self.box = TextBox(placeholder="Type to filter", filters=True)
        self.list = Listing(self._describe, lambda option: option.value, id="options")
        self.list.can_focus = False
        super().__init__(title, text, "Choose", self.box, self.list)

    def helpers(self) -> Iterable[object]:
        return [self.list]

    def on_mount(self) -> None:
        self.list.show(self._options)
        self.list.select(self._first)
        self.list.when_empty("Nothing matches. Try fewer letters.")

    def on_text_area_changed(self) -> None:
        if (words := self.box.text.lower().split()) != self._words:
            self._words = words
            self.show(self._options)
            self.list.put_cursor(0)

    def show(self, options: Sequence[Option]) -> None:
        self._options, words = options, self._words
        found = [o for o in options if all(word in f"{o.label} {o.detail}".lower() for word in words)]
        self.list.show(sorted(found, key=lambda option: not option.label.lower().startswith(tuple(words[:1]))))

    @offer("enter")
    def choose(self) -> None:
        self.on_text_area_changed()
        if self.list.current:
            self.close(self.list.current.value)

    def _describe(self, option: Option) -> Sides:
        width = max(len(each.label) for each in self._options) + 2
        label = option.label.ljust(width), "" if option.available else "$muted"
        detail = (option.detail, "$muted") if option.available else (f"– {option.detail}", "italic $muted")
        return [label, detail], [(option.key, "$focus" if option.available else "$muted")]
