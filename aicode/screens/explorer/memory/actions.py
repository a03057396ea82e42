"""What can be done with the memory on screen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from aicode.context.memory.editing import needs_own
from aicode.context.memory.model import NODE_TYPES, Filter, Node
from aicode.screens.dialogs import Confirm, Option, Pick, Write
from aicode.text import clip
from aicode.widgets.ink import Paragraph
from aicode.widgets.offers import offer

if TYPE_CHECKING:
    from aicode.screens.explorer.memory.screen import MemoryScreen


class MemoryActions:
    def __init__(self, view: MemoryScreen) -> None:
        self._view = view

    def _no_node(self) -> str:
        return "" if self._view.node else "No memory is selected."

    def _own_node(self) -> Node:
        assert self._view.node
        needs_own(self._view.node)
        return self._view.node

    @offer("memory")
    def to_code(self) -> None:
        self._view.app.pop_screen()

    @offer("search")
    def search(self) -> None:
        view = self._view
        view.go_to(view.finder)
        view.set_focus(view.finder.box)
        view.finder.box.select_all()

    @offer("enter", unless=_no_node)
    def go_in(self) -> None:
        view = self._view
        link = view.edges.current if view.panel is view.edges else None
        node = link.node if link else view.node
        assert node
        if node.type != "file":
            if link:
                view.behind, view.ahead = [*view.behind, node], []
            view.go_to(view.edges)
        elif (view.desk.checkout.root / node.text).exists():
            self.to_code()
            view.show_file(node.text)
        else:
            view.tell(f"{node.text} is not among your files now.", severity="warning")

    @offer("back")
    def back_out(self) -> None:
        view = self._view
        if view.focused is not view.finder.list:
            view.behind, view.ahead = [], []
            view.go_to(view.finder)
        else:
            self.to_code()
            view.app.pop_screen()

    @offer("earlier", unless=lambda self: "" if self._view.behind else "This is where the trail begins.")
    def earlier(self) -> None:
        self._view.ahead.append(self._view.behind.pop())

    @offer("later", unless=lambda self: "" if self._view.ahead else "This is where the trail ends.")
    def later(self) -> None:
        self._view.behind.append(self._view.ahead.pop())

    @offer("filter")
    async def filter(self) -> None:
        options = [Option("", "all"), *(Option(name, name) for name in NODE_TYPES)]
        if (chosen := await Pick("Show only", options).ask(self._view)) is not None:
            self._view.finder.only = Filter(types=tuple(name for name in NODE_TYPES if name == chosen))

    @offer("edit", unless=lambda self: self._no_node() or "A file has no text." * (self._view.node.type == "file"))
    async def edit(self) -> None:
        node, about = self._own_node(), "The earlier version is kept. Once saved, agents are told it when it fits."
        if (
            text := await Write(f"Edit {node.type}", [Paragraph(about)], "Save", node.text).ask(self._view)
        ) is not None:
            await (await self._view.memory()).edit(node, text)

    @offer("discard", unless=_no_node)
    async def forget(self) -> None:
        node = self._own_node()
        text = [
            Paragraph(clip(node.text, 600)),
            Paragraph(),
            Paragraph("It goes for good, with its versions and edges."),
        ]
        if await Confirm(f"Forget this {node.type}?", text, "Forget").ask(self._view):
            await (await self._view.memory()).forget([node])
            self._view.tell("Forgotten.")
