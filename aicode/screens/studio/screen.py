"""Joins the studio's panels: a section shows as a form, and the form's cursor in the YAML."""

import asyncio
from collections.abc import Iterable, Mapping

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget

from aicode.config.document import ConfigError, Key
from aicode.config.shapes import ROOT
from aicode.engines.control import config_saving
from aicode.engines.control.config_draft import ConfigDraft
from aicode.engines.control.config_files import Layer
from aicode.engines.control.config_givens import detected_checks
from aicode.engines.runs.journal import Journal
from aicode.screens.desk import Desk
from aicode.screens.studio.about import About, files_line
from aicode.screens.studio.changes import Changes
from aicode.screens.studio.form import Form
from aicode.screens.studio.moving import Moving
from aicode.screens.studio.rows import Row
from aicode.screens.studio.saving import Saving
from aicode.screens.studio.source import Source
from aicode.screens.studio.trying import Trying
from aicode.screens.view import View
from aicode.widgets.ink import mark
from aicode.widgets.listing import Listing, Sides
from aicode.widgets.note import Note

_ROOM_FOR_ALL = 140


class StudioScreen(View):
    AUTO_FOCUS = ""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.draft, self.trusted = ConfigDraft(desk.checkout, desk.config_files), True
        self.sections = Listing(self._describe, str, id="sections")
        self.form, self.editor = Form(self.draft), Source(self.draft, self.renew)
        self._files, self.about = Note(id="files"), About(self.draft)
        self.saving, self._moving = Saving(self), Moving(self)
        self._helpers = [Changes(self), Trying(self), self.saving, self._moving]
        self.sections.border_title = "1 Sections"

    def compose(self) -> ComposeResult:
        yield self._files
        yield Horizontal(self.sections, self.form, self.editor)
        yield self.about
        yield self.key_bar

    def panels(self) -> list[Widget]:
        return [self.sections, self.form, self.editor]

    def helpers(self) -> Iterable[object]:
        return [*self._helpers, *super().helpers()]

    def hints(self) -> Mapping[str, str]:
        return self._moving.hints()

    @property
    def row(self) -> Row | None:
        """At the cursor, while the form has the focus."""
        return self.form.list.current if self.panel is self.form else None

    def on_mount(self) -> None:
        self.desk.unsaved = lambda: bool(self.draft.changed)
        self.sections.show(list(ROOT.fields))
        self.renew()
        self._arrange(self.sections)
        if self.draft.problems:
            self.show_problem(self.draft.problems[0])
        else:
            self.set_focus(self.sections)
        self.call_after_refresh(self._detect_checks)

    def on_unmount(self) -> None:
        self.desk.unsaved = bool

    @work
    async def _detect_checks(self) -> None:
        with self.acting():
            self.draft.detected = await asyncio.to_thread(detected_checks, self.desk.checkout)
            self.draft.review()
            self.renew()

    async def reload(self, journal: Journal) -> bool:
        """A file that is not being changed here follows the disk."""
        trusted = await config_saving.is_trusted(journal, self.draft)
        self.editor.take_in()
        stale = [layer for layer in self.draft.layers if self.is_active and not layer.is_changed and layer.is_stale]
        for layer in stale:
            config_saving.catch_up(self.draft, layer)
        if stale or trusted != self.trusted:
            self.trusted = trusted
            self.renew()
        return False

    def renew(self) -> None:
        if self not in self.app.screen_stack:  # an errand has outlived it
            return
        self.form.renew()
        self.sections.refresh()
        self._files.show(files_line(self.draft, trusted=self.trusted))
        self.follow()

    def follow(self) -> None:
        """Bring the other panels to the cursor."""
        draft, editor = self.draft, self.editor
        if self.panel is editor:
            editor.show(editor.file)
        elif draft.unparsed:
            editor.show(draft.layer_at(draft.unparsed.path))
        else:
            editor.show(draft.home(self.form.key))
            editor.go_to_line(draft.line_of(editor.file, self.form.key) or editor.document.line_count)
        if self.panel is not self.sections:
            self.sections.select(str(self.form.page[0]))
        self.form.draw_pipeline()
        self._explain()

    def _explain(self) -> None:
        typing = self.panel is self.editor
        key = self.editor.key if typing else self.form.key if self.panel is self.form else self.form.page[:1]
        self.about.explain(key, typing=typing)
        self.show_hints()

    def on_text_area_selection_changed(self) -> None:
        self._explain()

    def on_cursor_view_moved(self) -> None:
        self._open_section()
        self.follow()

    def _open_section(self) -> None:
        if self.panel is self.sections and (name := self.sections.current) and self.form.page != (name,):
            self.form.open((name,))

    async def action_perform(self, name: str, key_position: int = 0) -> None:
        if self.focused is self.editor:
            await self.editor.caught_up()
            self.editor.take_in()
        if self.draft.is_behind:
            self.draft.review()
            self.renew()
        self._open_section()
        await super().action_perform(name, key_position)

    def reveal(self, key: Key) -> None:
        self.go_to(self.form)
        self.form.reveal(key)
        self.follow()

    def show_file(self, layer: Layer) -> None:
        self.editor.show(layer)
        self.renew()

    def show_problem(self, problem: ConfigError) -> None:
        self.go_to(self.editor)
        self.form.reveal(problem.key)
        self.show_file(self.draft.layer_at(problem.path))
        self.editor.go_to_line(problem.line)

    def go_to(self, panel: Widget) -> None:
        self._open_section()
        self._arrange(panel)
        super().go_to(panel)
        self.follow()

    def on_descendant_focus(self) -> None:
        self._explain()

    def on_resize(self) -> None:
        self._arrange(self.panel)

    def _arrange(self, focused: Widget) -> None:
        """A narrow screen has the forms or the YAML."""
        for panel in self.panels():
            panel.display = self.app.size.width >= _ROOM_FOR_ALL or (panel is self.editor) == (focused is self.editor)

    def _describe(self, name: str) -> Sides:
        is_wrong = any(problem.key[:1] == (name,) for problem in self.draft.problems)
        return [(f" {name}", "")], [mark("bad")] * is_wrong
