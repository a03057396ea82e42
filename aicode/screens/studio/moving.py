"""Getting about the studio: between the forms and the YAML, to any setting, and out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from aicode.config.document import dotted
from aicode.config.shapes import ROOT
from aicode.screens.dialogs import Option, Pick
from aicode.screens.studio.about import help_of
from aicode.screens.studio.rows import rows_of
from aicode.widgets.offers import offer

if TYPE_CHECKING:
    from aicode.screens.studio.screen import StudioScreen


class Moving:
    def __init__(self, studio: StudioScreen) -> None:
        self._studio, self._draft = studio, studio.draft

    def hints(self) -> Mapping[str, str]:
        if self._studio.panel is self._studio.editor:
            return {"save": "", "back": "Form", "file": "", "palette": ""}
        row = self._studio.row
        enter = {"value": "Change", "entry": "Open"}.get(row.role, "Add") if row else "Open"
        moves = {"test": "", "remove": "Unset" if row and row.shape.owner else "", "move_up": "", "move_down": ""}
        first = {"save": "", "enter": enter} | ({} if enter == "Add" else {"add": ""}) | moves
        if row and row.role == "heading" and row.shape.kind == "section":
            del first["enter"]
        return first | {"yaml": "", "back": "Back" if row else "Leave", "search": "Find", "undo": "", "file": ""}

    @offer("yaml")
    def switch(self) -> None:
        studio = self._studio
        if studio.panel is not studio.editor:
            studio.go_to(studio.editor)
        else:
            studio.reveal(studio.editor.key)

    @offer("back")
    async def back_out(self) -> None:
        studio = self._studio
        if studio.panel is studio.editor:
            self.switch()
        elif studio.panel is studio.sections:
            await studio.saving.leave()
        elif len(studio.form.page) > 1:
            studio.reveal(studio.form.page)
        else:
            studio.go_to(studio.sections)

    @offer("search", unless=lambda self: "Mend the YAML first." if self._draft.unparsed else "")
    async def search(self) -> None:
        keys = {dotted(row.key): row.key for row in rows_of(self._draft, (), ROOT) if row.role != "add"}
        options = [Option(name, name, help_of(key)) for name, key in keys.items()]
        if name := await Pick("Find a setting", options).ask(self._studio):
            self._studio.reveal(keys[name])

    @offer("settings", unless=lambda _: "This is the studio.")
    def stay(self) -> None:
        pass
