"""The actions that change the setting at the cursor."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from aicode.config.document import Key
from aicode.config.shapes import Shape, shape_at
from aicode.screens.studio.asking import Asking, BackedOut
from aicode.screens.studio.rows import Row
from aicode.widgets.offers import offer

if TYPE_CHECKING:
    from aicode.screens.studio.screen import StudioScreen

_NO_ROW = "Pick a setting in the form first."


class Changes:
    def __init__(self, studio: StudioScreen) -> None:
        self._studio, self._draft, self._form = studio, studio.draft, studio.form
        self._asking = Asking(studio, studio.draft)

    @property
    def _row(self) -> Row | None:
        return self._studio.row

    @contextmanager
    def _changing(self) -> Iterator[None]:
        try:
            with suppress(BackedOut):
                yield
        finally:
            self._studio.renew()

    @offer("enter")
    async def go_in(self) -> None:
        if not (row := self._row):
            self._studio.go_to(self._studio.editor if self._draft.unparsed else self._form)
        elif row.role == "entry":
            self._form.open(row.key)
            self._studio.follow()
        elif row.shape.kind == "flag" and row.shape.default is not None:
            self.flip()
        elif row.role == "value":
            with self._changing():
                await self._asking.change(row.key, row.shape)
        elif row.shape.kind != "section":
            await self.add()

    @offer("mark", unless=lambda self: "" if self._row and self._row.shape.kind == "flag" else "This is not a switch.")
    def flip(self) -> None:
        with self._changing():
            self._draft.put(self._form.key, self._draft.value(self._form.key) is not True)

    def _collection(self) -> tuple[Key, Shape] | None:
        """The list or mapping that the cursor is in, within this form."""
        key = self._form.key
        for end in range(len(key), len(self._form.page) - 1, -1):
            if (shape := shape_at(key[:end])) and shape.kind in ("list", "mapping") and key[0] != "keys":
                return None if self._draft.unparsed else (key[:end], shape)
        return None

    @offer("add", unless=lambda self: "" if self._collection() else "There is no list here to add to.")
    async def add(self) -> None:
        if found := self._collection():
            with self._changing():
                new = await self._asking.add(*found)
                self._studio.reveal((*new, "steps", 0) if "steps" in found[1].item.fields else new)

    def _why_not_remove(self) -> str:
        if not (row := self._row) or row.role == "add":
            return _NO_ROW
        return "" if isinstance(row.key[-1], int) else self._draft.why_unset(row.key)

    @offer("remove", unless=_why_not_remove)
    def remove(self) -> None:
        with self._changing():
            self._draft.remove(self._form.key)

    def _why_not_move(self, by: int) -> str:
        key = self._form.key
        if not (self._row and isinstance(key[-1], int)):
            return "Only the items of a list can be moved."
        return "" if 0 <= key[-1] + by < len(self._draft.value(key[:-1])) else "It is at the end already."

    @offer("move_up", unless=lambda self: self._why_not_move(-1))
    def move_up(self, by: int = -1) -> None:
        key, index = self._form.key[:-1], int(self._form.key[-1])
        with self._changing():
            self._draft.swap(key, min(index, index + by))
            self._form.reveal((*key, index + by))

    @offer("move_down", unless=lambda self: self._why_not_move(1))
    def move_down(self) -> None:
        self.move_up(1)

    @offer("undo", unless=lambda self: "" if self._draft.history else "There is no change to take back.")
    def undo(self) -> None:
        with self._changing():
            self._draft.undo()
