"""The search box and its list: the newest memories, or those that match."""

import asyncio
from collections.abc import Awaitable, Callable

from textual.app import ComposeResult
from textual.containers import Vertical

from aicode.context.memory.background import catch_up_meanwhile
from aicode.context.memory.memory import Memory
from aicode.context.memory.model import Filter, Found, Hit
from aicode.screens.explorer.finder import SearchBox
from aicode.screens.explorer.memory.words import hit_row
from aicode.widgets.actions import key_of
from aicode.widgets.ink import content
from aicode.widgets.listing import Listing

_LISTED = 200
_EMPTY = "Nothing is remembered yet. Runs add to it as they finish, and so does `aicode memory add`."


class MemoryFinder(Vertical):
    def __init__(self, memory: Callable[[], Awaitable[Memory]]) -> None:
        super().__init__(id="finder", classes="panel")
        self._memory, self.only = memory, Filter()
        self.box = SearchBox(placeholder=f"{key_of('search')} searches by words and meaning", id="search", filters=True)
        self.list: Listing[Hit] = Listing(hit_row, lambda hit: hit.node.id, id="entries")
        self.border_title = "1 Memories"
        self.notice = ""
        self._asked: tuple[str, Filter] | None = None
        self._is_embedding = False

    def compose(self) -> ComposeResult:
        yield self.list
        yield self.box

    async def typed(self) -> None:
        """Wait for the letters that are on their way to the box."""
        done = asyncio.Event()
        self.box.call_later(done.set)
        await done.wait()

    async def renew(self, *, always: bool = False) -> bool:
        """False if there was no need."""
        text, only = asked = self.box.value.lstrip(), self.only
        if asked == self._asked and not always:
            return False
        found = await self._find(text, only)
        self.list.show(found.hits)
        if asked != self._asked:
            self.list.put_cursor(0)
        self._asked, self.notice = asked, " ".join(found.notices)
        ways = ["Try other words."] * bool(text) + [f"{key_of('filter')} shows other types."] * bool(only.types)
        self.list.when_empty(" ".join(["Nothing matches.", *ways]) if ways else _EMPTY)
        self.border_subtitle = content([(f"only {only.types[0]} ({key_of('filter')})" if only.types else "", "")])
        return True

    async def _find(self, text: str, only: Filter) -> Found:
        memory = await self._memory()
        if not text:
            return Found([Hit(node, (), 0) for node in await memory.newest(only, limit=_LISTED)], [])
        found = await memory.search(f"{text}*", only, limit=_LISTED // 4)
        if found.notices and not self._is_embedding:
            self._is_embedding = True
            catch_up_meanwhile(memory.store.project, memory.options)
        return found
