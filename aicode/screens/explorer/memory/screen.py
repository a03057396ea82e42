"""Joins the memory's panels: the list's selection, or the end of an edge, is read with its own edges."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from contextlib import AsyncExitStack

from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget

from aicode.context.memory.memory import Memory, open_memory
from aicode.context.memory.model import Link, Node
from aicode.engines.control.memory_settings import memory_options
from aicode.engines.runs.journal import Journal
from aicode.screens.desk import Desk
from aicode.screens.explorer.memory import words
from aicode.screens.explorer.memory.actions import MemoryActions
from aicode.screens.explorer.memory.finder import MemoryFinder
from aicode.screens.view import View
from aicode.widgets.actions import key_of
from aicode.widgets.ink import content
from aicode.widgets.listing import Listing
from aicode.widgets.note import Note
from aicode.widgets.page import Page

_MOST_EDGES = 500


class MemoryScreen(View):
    AUTO_FOCUS = "#entries"

    def __init__(self, desk: Desk, show_file: Callable[[str], object]) -> None:
        """`show_file` takes a path into the code graph."""
        super().__init__(desk)
        self.show_file, self.finder = show_file, MemoryFinder(self.memory)
        self.text = Page(id="text", classes="panel")
        self.edges: Listing[Link] = Listing(words.link_row, lambda link: (link.type, link.node.id), id="edges")
        self.counts, self._top = Page(id="counts", classes="panel"), Note(id="crumbs")
        self.text.border_title, self.edges.border_title, self.counts.border_title = "2 Text", "3 Edges", "4 Counts"
        self.text.when_empty("The selected memory shows here.")
        self.counts.when_empty("Memories are counted here, by type and by day.")
        self.behind: list[Node] = []
        self.ahead: list[Node] = []
        """The walk from the list's selection: where it has been, and where it has come back from."""
        self.node: Node | None = None
        self._memory: Memory | None = None
        self._resources, self._busy = AsyncExitStack(), asyncio.Lock()
        self._changes, self._summary = -1, ""
        desk.on_close(self._resources.aclose)

    def compose(self) -> ComposeResult:
        yield self._top
        yield Container(self.finder, self.text, self.counts, self.edges, id="body")
        yield self.key_bar

    def panels(self) -> list[Widget]:
        return [self.finder, self.text, self.edges, self.counts]

    def helpers(self) -> Iterable[object]:
        return [MemoryActions(self), self.finder.list, *super().helpers()]

    def hints(self) -> Mapping[str, str]:
        if self.focused is self.finder.box:
            return {"enter": "Go to it", "down": "", "up": "", "back": "List"}
        target = self.edges.current.node if self.panel is self.edges and self.edges.current else self.node
        enter = "Code" if target and target.type == "file" else "Follow" if self.panel is self.edges else "Edges"
        first = {"enter": enter, "search": "", "edit": "", "discard": "Forget", "memory": "Code graph", "earlier": ""}
        return first | {"back": "Leave" if self.panel is self.finder else "List", "filter": "", "later": ""}

    async def memory(self) -> Memory:
        if not self._memory:
            checkout = self.desk.checkout
            options = await memory_options(checkout, self.desk.config_files, self.tell)
            opening = open_memory(checkout.project, checkout.root, options)
            self._memory = await self._resources.enter_async_context(opening)
        return self._memory

    async def action_perform(self, name: str, key_position: int = 0) -> None:
        """A key that is typed ahead acts on what the keys before it lead to."""
        if name not in ("memory", "back", "quit", "help", "up", "down") or self.focused is self.finder.box:
            with self.acting():
                await self.finder.typed()
                await self._catch_up()
        await super().action_perform(name, key_position)

    async def reload(self, journal: Journal) -> bool:
        await self._catch_up()
        return False

    def on_screen_resume(self) -> None:
        self._changes = -1  # files may have come or gone

    def on_text_area_changed(self) -> None:
        self.on_cursor_view_moved()

    def on_cursor_view_moved(self) -> None:
        if self.panel is self.finder:
            self.behind, self.ahead = [], []
        self.stir()

    async def _catch_up(self) -> None:
        async with self._busy:
            memory = await self.memory()
            changed = (changes := await memory.store.changes()) != self._changes
            await self.finder.renew(always=changed)
            if changed:
                self.behind = [now for node in self.behind for now in await memory.store.select("n.id = ?", node.id)]
            listed = self.finder.list.current
            if (node := self.behind[-1] if self.behind else listed and listed.node) != self.node or changed:
                await self._read(memory, node or None)
            if changed:
                stats = await memory.stats()
                self._changes, self._summary = changes, f"The memory of {self.desk.checkout.root.name}: {stats.summary}"
                self.counts.show(words.counts(stats))
            walk = " › ".join(f"{node.type} {node.title[:30]}" for node in self.behind[-3:])
            notice = self.finder.notice
            self._top.show([(walk, "bold") if walk else (notice, "$doubt") if notice else (self._summary, "$muted")])

    async def _read(self, memory: Memory, node: Node | None) -> None:
        links, versions = (
            (await memory.links(node, limit=_MOST_EDGES), await memory.versions(node)) if node else ([], [])
        )
        if not (node and self.node and node.id == self.node.id):
            self.edges.show([])
            self.text.scroll_to_row(0)
        self.node = node
        self.text.show(words.reading(node, versions) if node else [])
        self.text.border_subtitle = content([(f"{node.type} {node.id}" if node else "", "")])
        self.edges.show(links)
        unlinked = f"Nothing is linked to it. Press {key_of('search')} to look for others like it."
        self.edges.when_empty(unlinked if node else "What it is linked to shows here.")
