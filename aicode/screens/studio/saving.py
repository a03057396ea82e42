"""Choosing a file, saving, and leaving."""

from __future__ import annotations

from typing import TYPE_CHECKING

from aicode.config.keys import chosen_keys
from aicode.config.stored import ChangedMeanwhile
from aicode.engines.control import config_saving
from aicode.screens.dialogs import Confirm, Option, Pick
from aicode.screens.studio.about import short_path
from aicode.text import listed, visible
from aicode.widgets.actions import remap
from aicode.widgets.ink import Paragraph, heading, mark
from aicode.widgets.offers import offer

if TYPE_CHECKING:
    from aicode.screens.studio.screen import StudioScreen

_SCOPES = {"user": "for all your projects", "project": "for this project", "-c": "given with -c"}
_DIFF_STYLES = {"+": "$good", "-": "$bad"}
_MERGED = "{} was changed meanwhile. That is kept, and your changes go on top."
_OVERLAPS = "{} was changed meanwhile, on lines that you changed too. Saving replaces those, as shown."
_NOT_TRUSTED = "This project's settings are not trusted yet. Saving leaves that so, and the next run asks."


class Saving:
    def __init__(self, studio: StudioScreen) -> None:
        self._studio, self._draft = studio, studio.draft

    @offer("file")
    async def pick_file(self) -> None:
        draft = self._draft
        layers = {str(layer.path): layer for layer in draft.layers}
        options = [
            Option(name, layer.label, f"{short_path(draft, layer.path)}, {_SCOPES[layer.origin]}")
            for name, layer in layers.items()
        ]
        text = [Paragraph("Later files win. A value that a later file sets is changed there.")]
        if name := await Pick("Changes go to", options, text, str(draft.target.path)).ask(self._studio):
            draft.target = layers[name]
            self._studio.show_file(draft.target)

    @offer("save", unless=lambda self: "" if self._draft.changed else "Nothing has been changed.")
    async def save(self) -> None:
        while True:
            try:
                return await self._save()
            except ChangedMeanwhile:  # while the diff was on screen
                continue
            finally:
                self._studio.renew()

    async def _save(self) -> None:
        studio, draft = self._studio, self._draft
        notes = self._catch_up()
        if problem := config_saving.obstacle(draft):
            studio.show_problem(problem)
            return studio.tell(draft.secrets.hide(f"Not saved. {problem.problem}"), severity="error")
        if not studio.trusted and any(layer.origin == "project" for layer in draft.changed):
            notes.append(_NOT_TRUSTED)
        names = [short_path(draft, layer.path) for layer in draft.changed]
        text = [*(Paragraph(note, "", mark("doubt")) for note in notes), *self._diff()[not notes :]]
        if names and await Confirm("Save?", text, "Save").ask(studio):
            await config_saving.save(await studio.desk.journal(), draft)
            remap(chosen_keys(studio.desk.own_config_files))
            studio.take_keys()
            studio.tell(f"Saved {listed(names)}. The next run uses it.")
        return None

    def _catch_up(self) -> list[str]:
        draft = self._draft
        draft.review()
        return [
            (_MERGED if config_saving.catch_up(draft, layer) else _OVERLAPS).format(short_path(draft, layer.path))
            for layer in draft.changed
            if layer.is_stale
        ]

    def _diff(self) -> list[Paragraph]:
        text = []
        for layer in self._draft.changed:
            text += [Paragraph(), heading(short_path(self._draft, layer.path))]
            for number, line in enumerate(self._draft.secrets.hide(layer.diff())):
                style = _DIFF_STYLES.get(line[0], "$muted")
                if line[0] != "@":
                    text.append(Paragraph(visible(line[1:]), style, (f"{line[0]} ", style)))
                elif number:
                    text.append(Paragraph("⋮", "$muted"))
        return text

    async def leave(self) -> None:
        if self._draft.changed:
            options = [Option("save", "Save", "See the diff first"), Option("drop", "Drop", "Lose the changes")]
            answer = await Pick("Leave with changes that are not saved?", options).ask(self._studio)
            if answer == "save":
                await self.save()
            if answer != "drop" and self._draft.changed:
                return
        self._studio.app.pop_screen()
