"""What can be done in the explorer, besides moving about."""

from __future__ import annotations

from typing import TYPE_CHECKING

from aicode.screens.explorer.code import task_about
from aicode.screens.explorer.editor import editor_at
from aicode.screens.explorer.filters import Filters
from aicode.screens.explorer.finder import PATH, SEARCH
from aicode.screens.handover import hand_over
from aicode.screens.reading import copy
from aicode.widgets.actions import key_of
from aicode.widgets.offers import offer

if TYPE_CHECKING:
    from aicode.screens.explorer.screen import ExplorerScreen


class Actions:
    def __init__(self, view: ExplorerScreen) -> None:
        self._view = view

    def _no_node(self) -> str:
        return "" if self._view.graph.node else f"No node is selected. Press {key_of('search')} to find one."

    @offer("search")
    def search(self) -> None:
        view = self._view
        view.go_to(view.finder)
        view.finder.open(SEARCH)
        view.set_focus(view.finder.box)
        view.finder.box.select_all()

    @offer("memory")
    def to_memory(self) -> None:
        from aicode.screens.explorer.memory.screen import MemoryScreen

        view = self._view
        if not view.app.is_screen_installed("memory"):
            view.app.install_screen(MemoryScreen(view.desk, view.show_file), "memory")
        view.app.push_screen("memory")

    @offer("earlier", unless=lambda self: "" if self._view.trail.behind[1:] else "This is where the trail begins.")
    def earlier(self) -> None:
        self._view.trail.back()
        self._view.return_to_trail()

    @offer("later", unless=lambda self: "" if self._view.trail.ahead else "This is where the trail ends.")
    def later(self) -> None:
        self._view.trail.forward()
        self._view.return_to_trail()

    @offer("filter")
    async def filter(self) -> None:
        view = self._view
        if (only := await Filters(view.selection.only).ask(view)) is not None:
            view.selection.only = only
            view.graph.show(view.graph.stop)
            view.finder.forget(SEARCH)

    @offer("mark", unless=_no_node)
    def mark(self) -> None:
        view = self._view
        assert view.graph.node
        view.selection.mark(view.graph.node)
        view.graph.show(view.graph.stop)
        view.finder.forget(PATH)
        if len(view.selection.marked) == 2:
            view.finder.open(PATH)
            view.go_to(view.finder)

    @offer("copy", unless=_no_node)
    async def copy_place(self) -> None:
        self._view.show_cursor()
        if excerpt := self._view.source.excerpt:
            await copy(self._view, f"{excerpt.path}:{excerpt.line}")

    @offer("edit", unless=_no_node)
    def edit(self) -> None:
        view = self._view
        view.show_cursor()
        assert view.source.excerpt
        hand_over(view.app, editor_at(view.desk.checkout.root, view.source.excerpt.path, view.source.excerpt.line))
        view.rescan()

    @offer("task_about", unless=_no_node)
    def task(self) -> None:
        assert self._view.graph.node
        self._view.app.pop_screen()
        self._view.begin_task(task_about(self._view.graph.node))
