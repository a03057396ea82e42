"""One lane, in tabs. Only the tab in view is kept up to date."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.style import Style

from aicode.engines.agents.interface import Command, Text
from aicode.engines.control.board import Dossier, Version
from aicode.engines.reports.excerpts import excerpt
from aicode.engines.reports.lines import step_line
from aicode.engines.runs.events import Event, Prompt, Started
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import LIVE, State, Step
from aicode.screens import results
from aicode.screens.workflow.feed import pieces_of
from aicode.widgets.diff_view import DiffView
from aicode.widgets.ink import Paragraph, Span, content, heading, paragraph
from aicode.widgets.line_view import LineView
from aicode.widgets.page import Page
from aicode.widgets.script import Piece
from aicode.widgets.transcript import Transcript

TABS = ("transcript", "diff", "summary", "prompt")


class Subject(NamedTuple):
    """What a pane shows."""

    name: str
    title: list[Span]
    steps: Sequence[Step]
    version: Version
    summary: Callable[[], list[Paragraph]]
    run: Dossier
    """With the findings that belong under this diff."""
    idle: str = "It has not begun."


class _Log(Transcript):
    def set_row_count(self, count: int) -> None:
        """Its size never depends on its rows, so the screen need not be laid out again for each new line."""
        self.row_count = count
        self.set_reactive(Transcript.virtual_size, Size(0, count + self.spare_rows))
        self._scroll_update(self.virtual_size)
        self.refresh()


class Pane(Vertical):
    class Chosen(Message):
        """A tab was clicked."""

        def __init__(self, tab: str) -> None:
            super().__init__()
            self.tab = tab

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.transcript, self.diff = _Log(id="transcript"), DiffView(id="diff")
        self._summary, self._prompt = Page(id="summary"), Page(id="prompt")
        views: list[LineView] = [self.transcript, self.diff, self._summary, self._prompt]
        self._views, self.tab = dict(zip(TABS, views, strict=True)), ""
        self._diffs, self._prompts = results.Diffs(), list[Paragraph]()
        self._followed: tuple[str, list[int]] | None = None
        self._after = 0
        self._borders: object = None
        self._labelled: tuple[list[Span], bool] = [], False
        self.switch(TABS[0])

    def compose(self) -> ComposeResult:
        yield from self._views.values()

    def switch(self, tab: str) -> None:
        if tab != self.tab:
            self.tab, self._views[tab].display = tab, True
            if self.is_attached and self.has_focus_within:
                self.screen.set_focus(self._views[tab])
            for name, view in self._views.items():
                view.display = name == tab

    def action_choose(self, tab: str) -> None:
        self.post_message(self.Chosen(tab))

    async def show(self, journal: Journal, subject: Subject, latest: int, *, with_tabs: bool = True) -> None:
        self._label(subject.title, with_tabs)
        if self.tab == "summary":
            self._summary.show(subject.summary())
        elif self.tab == "diff":
            files, why_empty = await self._diffs.read(subject.run, subject.version)
            self.diff.show(files, results.findings(subject.run, subject.version))
            _, old, new, _ = subject.version
            if subject.name and old == new:
                live = subject.run.state.status in LIVE
                why_empty = subject.idle if not old else why_empty if live else "It changed no file."
            self.diff.when_empty(why_empty)
        else:
            await self._follow(journal, subject, latest)

    async def _follow(self, journal: Journal, subject: Subject, latest: int) -> None:
        steps = {step.id: step for step in subject.steps}
        name, known = self._followed or (None, [])
        afresh = name != subject.name or list(steps)[: len(known)] != known
        owners = [*steps, *[0] * (not subject.name)]  # the run's own lane has its notices too
        entries = await excerpt(journal, subject.run.state.id, owners, 0 if afresh else self._after, latest)
        if afresh:
            self.transcript.begin(Paragraph("Earlier output is left out.", "$muted"))
            self._prompts = []
            self._prompt.scroll_to_row(0)
        self._followed, self._after = (subject.name, list(steps)), latest
        self.transcript.write(piece for entry in entries for piece in _shown(entry.event, steps.get(entry.step)))
        for entry in entries:
            if isinstance(entry.event, Prompt):
                self._prompts += prompt_of(steps[entry.step], entry.event.text)
        self.transcript.when_empty(subject.idle)
        self._prompt.when_empty("No prompt yet. It shows here once an agent is given this.")
        if self.tab == "prompt":
            self._prompt.show(list(self._prompts))

    def on_resize(self) -> None:
        self._label(*self._labelled)

    def scroll_by(self, rows: int) -> None:
        view = self._views[self.tab]
        view.scroll_to_row(view.scroll_y + rows)

    def _label(self, title: list[Span], with_tabs: bool) -> None:
        """Setting a border draws the whole pane again."""
        names = (TABS if self.outer_size.width >= 40 else (self.tab,)) if with_tabs else ()
        self._labelled = title, with_tabs
        if (borders := (title, names, self.tab)) != self._borders:
            self._borders, self.border_title = borders, content(title)
            self.border_subtitle = Content("  ").join(map(self._tab_label, names))

    def _tab_label(self, name: str) -> Content:
        label = content([(name.title(), "bold underline $foreground" if name == self.tab else "$muted")])
        return label.stylize(Style.from_meta({"@click": f"choose('{name}')"}))


def _shown(event: Event, step: Step | None) -> list[Piece]:
    if isinstance(event, Text) and step and step.kind != "agent":  # a check's output is not Markdown
        return [Paragraph(event.text.removesuffix("\n"))]
    if isinstance(event, Command) and step and step.kind == "agent":  # it fills a narrow lane; the first screen has it
        return []
    return pieces_of(replace(event, lane="") if isinstance(event, Started) else event)


def prompt_of(step: Step, text: str) -> list[Paragraph]:
    return [heading(f"Sent to {step.agent} for {step.role or step.name}"), Paragraph(text), Paragraph()]


def step_list(steps: Sequence[Step], state: State) -> list[Paragraph]:
    lines = [paragraph(step_line(replace(step, lane=""), state)) for step in steps]
    return [heading("Steps"), *lines] if lines else []
