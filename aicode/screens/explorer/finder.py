"""The search box and the lists: the ways into the graph."""

import asyncio
from collections.abc import Callable

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from aicode.errors import explain
from aicode.screens.explorer.background import Background
from aicode.screens.explorer.code import Entry, Overview
from aicode.widgets.ink import clickable, tail
from aicode.widgets.listing import Listing, Sides
from aicode.widgets.offers import offer
from aicode.widgets.text_box import TextBox

SEARCH, PATH = "Search", "Path"
_SHORT_NOTE = 11
"""One of this length is always shown. A longer one gives way to the name."""


class SearchBox(TextBox):
    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        """Enter is the screen's, so that the keys right behind it reach the graph."""
        return key != "enter" and super().check_consume_key(key, character)


class Finder(Vertical):
    def __init__(
        self, tabs: Callable[[str], dict[str, Overview]], background: Background, picked: Callable[[], None]
    ) -> None:
        """`tabs` gives the lists, for a search text. `picked` is called when the selection may have changed."""
        super().__init__(id="finder", classes="panel")
        self._tabs, self._background, self._picked = tabs, background, picked
        self.box = SearchBox(placeholder="Names, or words from the code", id="search", filters=True)
        self.list: Listing[Entry] = Listing(self._sides, lambda entry: (entry.node.id, entry.label), id="entries")
        self.tab, self._searched = next(iter(tabs(""))), ""
        self.group: Entry | None = None
        """The entry whose members are listed."""
        self._read: dict[str, list[Entry]] = {}
        self._is_scanned = False

    def compose(self) -> ComposeResult:
        yield self.list
        yield self.box

    def neighbour(self, step: int) -> str:
        names = list(self._tabs(self._searched))
        return names[(names.index(self.tab) + step) % len(names)]

    def forget(self, tab: str) -> None:
        """What it lists has changed."""
        self._read.pop(tab, None)
        if tab == self.tab:
            self.open(tab)

    def open(self, tab: str) -> None:
        if tab != self.tab or self.group or tab == PATH:
            self.list.show([])
        self.tab, self.group, self.box.display = tab, None, tab == SEARCH
        self.on_resize()
        if tab in self._read:
            self._show()
        elif self._is_scanned:
            self.list.when_empty("Looking…")
            self._load()
        else:
            self.list.when_empty("This fills when the scan is done.")

    def on_mount(self) -> None:
        self.auto_links = False
        self.open(self.tab)

    def renew(self) -> None:
        """The graph has changed. An open group stays as it is until it is left."""
        self._read, self._is_scanned = {}, True
        if not self.group:
            self.open(self.tab)

    def open_group(self, group: Entry) -> None:
        self.group = group
        self.list.show(group.members)
        self.list.put_cursor(0)
        self.on_resize()
        self._picked()

    def close_group(self) -> None:
        group = self.group
        self.open(self.tab)
        if group and self.list.select((group.node.id, group.label)):
            self._picked()

    def on_text_area_changed(self) -> None:
        if self.box.text != self._searched:
            self._searched = self.box.text
            self._read.pop(SEARCH, None)
            self.open(SEARCH)

    async def catch_up(self) -> None:
        """So that a key typed ahead of the results acts on them."""
        typed = asyncio.Event()
        self.box.call_later(typed.set)  # it queues behind the letters
        await typed.wait()
        self.on_text_area_changed()
        if self._is_scanned and self.tab == SEARCH and SEARCH not in self._read:
            self.workers.cancel_group(self, "list")
            self._read[SEARCH] = await self._background.ask(self._tabs(self._searched)[SEARCH].read)
            self._show()

    @work(group="list", exclusive=True)
    async def _load(self) -> None:
        tab = self.tab
        try:
            self._read[tab] = await self._background.ask(self._tabs(self._searched)[tab].read)
        except Exception as error:
            self.list.show([])
            self.list.when_empty(explain(error))
        else:
            if tab == self.tab and not self.group:
                self._show()

    def _show(self) -> None:
        self.list.show(self._read[self.tab])
        if self.box.has_focus:
            self.list.put_cursor(0)
        self.list.when_empty(self._tabs(self._searched)[self.tab].when_empty)
        self._picked()

    def on_resize(self) -> None:
        names = list(self._tabs(self._searched))
        if self.group or sum(len(name) + 2 for name in names) + 8 > self.outer_size.width:
            tabs = [clickable((self.group.label if self.group else self.tab, ""), "screen.perform('next_tab')")]
        else:
            styles = {name: "reverse" if name == self.tab else "not bold $muted" for name in names}
            tabs = [clickable((f" {name} ", style), f"choose({name!r})") for name, style in styles.items()]
        self.border_title = Content().join([Content("2 "), *tabs])

    def action_choose(self, tab: str) -> None:
        self.screen.set_focus(self.list)
        self.open(tab)

    @offer("next_tab")
    def next_tab(self, step: int = 1) -> None:
        self.action_choose(self.neighbour(step))

    @offer("previous_tab")
    def previous_tab(self) -> None:
        self.next_tab(-1)

    def _sides(self, entry: Entry) -> Sides:
        room = min(self.list.width - len(entry.label) - 2, self.list.width // 2 - 1)
        note = entry.note if len(entry.note) <= _SHORT_NOTE else tail(entry.note, room) if room > _SHORT_NOTE else ""
        return [(entry.label, "")], [(note, "$muted")] if note else []
