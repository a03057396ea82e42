"""What an `@` can name: the project's files and symbols, and the library's specialists and skills."""

import asyncio
import heapq
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import zip_longest

from aicode.context.code.graph import CodeGraph
from aicode.context.code.query.nodes import SYMBOLS
from aicode.context.library.entry import Entry
from aicode.context.library.library import load
from aicode.engines.control.project import Supplied
from aicode.errors import AicodeError
from aicode.screens.desk import Desk
from aicode.screens.dialogs import Option
from aicode.screens.explorer.background import Background
from aicode.text import one_line
from aicode.widgets.ink import flat

_MOST = 30


class Mentions:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._graph = desk, CodeGraph(desk.checkout.root)
        self._threads = Background(self._graph)
        self._files: list[tuple[str, str]] = []
        """Each in lower case, and as it is."""
        self._entries: list[Entry] = []
        self._complete: dict[str, list[Option]] = {}
        """All the symbols that hold a word, where they are few. A longer word need only narrow them."""
        self._is_read = asyncio.Event()
        desk.on_close(self._threads.close)

    async def renew(self, changed: Callable[[], object]) -> None:
        """Files come at once, and symbols when the graph has been brought up to date."""
        try:
            trusted = await (await self._desk.journal()).facts(self._desk.checkout.project, "trust")
            await self._threads.ask(lambda: self._read(trusted))
        finally:
            self._is_read.set()
        changed()
        await self._threads.scan(lambda _: None)
        self._complete = {}
        changed()

    async def matching(self, word: str) -> list[Option]:
        await self._is_read.wait()
        return await self._threads.ask(lambda: self._matching(word.lower()))

    def _read(self, trusted: set[str]) -> None:
        checkout = self._desk.checkout
        self._files = [(path.lower(), path) for path in checkout.files()]
        supplied = Supplied(checkout)
        library = load(checkout.root, trusted=supplied.approval("library", supplied.library) <= trusted)
        self._entries = library.of_kind("specialist") + library.of_kind("skill")

    def _matching(self, word: str) -> list[Option]:
        """The kinds take turns, so that each is in sight, but a name that begins with the word goes first."""
        kinds = zip_longest(self._matching_files(word), self._matching_symbols(word), self._matching_entries(word))
        found = [option for rank in kinds for option in rank if option]
        return sorted(found, key=lambda option: _distance(option.label.lower(), word))

    def _matching_files(self, word: str) -> list[Option]:
        found = [file for file in self._files if word in file[0]]
        if not found:  # then its letters in order, as in `scrwf` for screens/workflow
            scattered = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, word))).match
            found = [file for file in self._files if scattered(file[0])]
        best = heapq.nsmallest(_MOST, found, lambda file: (word not in file[0].rpartition("/")[2], len(file[0])))
        return [Option(flat(f"`{path}`" if " " in path else path), path, key="file") for _, path in best]

    def _matching_symbols(self, word: str) -> list[Option]:
        complete, nodes = self._complete, []
        if (known := next((found for part, found in list(complete.items()) if part in word), None)) is not None:
            narrowed = [option for option in known if word in option.label.lower()]
            return sorted(narrowed, key=lambda option: option.label.lower().rpartition(".")[2] != word)
        with suppress(AicodeError):  # `renew` says what is wrong with the graph
            nodes = self._graph.search(word, kinds=SYMBOLS, limit=_MOST)
        places = [(node, f"{node.file}:{node.line}") for node in nodes if word in node.name.lower()]
        found = [Option(flat(f"`{node.name}` ({place})"), node.name, place, node.kind) for node, place in places]
        if word and word.isascii() and len(found) < _MOST:  # the search knows the cases of ASCII only
            complete[word] = found
        return found

    def _matching_entries(self, word: str) -> list[Option]:
        found = [entry for entry in self._entries if word in entry.name]
        return [Option(f"@{it.name}", f"@{it.name}", one_line(it.description, 200), it.kind) for it in found]


def _distance(label: str, word: str) -> tuple[bool, bool]:
    leaf = label.rpartition("/")[2].removeprefix("@")
    begins = label.startswith(word) or any(part.startswith(word) for part in (leaf, *leaf.split(".")))
    return word not in label, not begins
