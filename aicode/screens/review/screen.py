"""Joins the panels of the review view: the files and the diff keep in step."""

from collections.abc import Iterable, Mapping

from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget

from aicode.engines.control.board import Dossier, Version, read_dossier
from aicode.engines.control.watching import look
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import Step
from aicode.screens import results
from aicode.screens.desk import Desk
from aicode.screens.review.commenting import Commenting
from aicode.screens.review.files import Files
from aicode.screens.run_view import RunView, banner
from aicode.screens.steering import Steering
from aicode.screens.taking import Taking
from aicode.text import counted
from aicode.widgets.cursor_view import CursorView
from aicode.widgets.diff_view import DiffView
from aicode.widgets.ink import content
from aicode.widgets.note import Note
from aicode.widgets.offers import offer
from aicode.widgets.page import Page


class ReviewScreen(RunView):
    AUTO_FOCUS = "#diff"

    def __init__(self, desk: Desk, run: Dossier, step: Step | None = None) -> None:
        super().__init__(desk)
        self._run, self._diffs, self._banner = run, results.Diffs(), Note(id="banner")
        self._position = next((n for n, each in enumerate(run.versions) if step and each.step == step), 0)
        self.files, self.evidence = Files(), Page(id="evidence", classes="panel")
        self.diff = DiffView(id="diff", classes="panel")
        self.evidence.border_title = "2 Evidence"
        self._commenting, self._title = Commenting(self, self.diff), ""

    def compose(self) -> ComposeResult:
        yield self._banner
        yield Container(Container(self.files, self.evidence, id="side"), self.diff, id="body")
        yield self.key_bar

    def panels(self) -> list[Widget]:
        return [self.files, self.evidence, self.diff]

    def helpers(self) -> Iterable[object]:
        return [self.diff, self.files, self._commenting, Steering(self), Taking(self), *super().helpers()]

    def hints(self) -> Mapping[str, str]:
        send = f"Send {len(self._commenting.comments)}"
        apply = f"Apply {counted(len(self.marked), 'file')}" if self.marked else ""
        first = {"accept": "", "comment": "", "send": send, "mark": "", "apply": apply, "undo": "", "back": ""}
        return first | {"next_remark": "", "split": "", "next_tab": "By step", "shell": "", "next_file": ""}

    @property
    def run(self) -> Dossier:
        return self._run

    @property
    def version(self) -> Version:
        versions = self._run.versions
        return versions[self._position % len(versions)]

    @property
    def step(self) -> Step | None:
        return self.version.step

    @property
    def marked(self) -> list[str]:
        return sorted(self.files.marked)

    async def reload(self, journal: Journal) -> bool:
        state = (await look(journal, self._run.state.id)).state
        self._run = run = await read_dossier(journal, self._run.state if state == self._run.state else state, self._run)
        version = self.version
        files, why_empty = await self._diffs.read(run, version)
        remarks = results.findings(run, version) + self._commenting.remarks
        await self.files.show_files(run, files, remarks)
        self.files.when_empty(f"No file has changed. {self.key_for('back')} goes back.")
        self.diff.show(files, remarks)
        self.diff.when_empty(why_empty)
        self._follow_diff()
        self.evidence.show(results.evidence(run))
        self._banner.show([*banner(run), (f"  {state.title}", "$muted")])
        if (title := f"3 {version.label} ({run.versions.index(version) + 1}/{len(run.versions)})") != self._title:
            self._title, self.diff.border_title = title, content([(title, "")])
        return False

    def on_cursor_view_moved(self, event: CursorView.Moved) -> None:
        if event.view is self.diff:
            self._follow_diff()
        elif self.files.current:
            self.diff.go_to_file(self.files.current.file)

    def _follow_diff(self) -> None:
        if self.diff.file:
            self.files.select(self.diff.file.path)

    @offer("next_tab")
    def next_version(self, step: int = 1) -> None:
        self._position = (self._position + step) % len(self._run.versions)

    @offer("previous_tab")
    def previous_version(self) -> None:
        self.next_version(-1)

    @offer("enter")
    def go_in(self) -> None:
        if self.panel is self.diff:
            self.perform("comment")
        else:
            self.go_to(self.diff)

    @offer("back")
    def back_out(self) -> None:
        self.dismiss()
