"""The selected run or step, in tabs. Only the tab in view is kept up to date."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from aicode.engines.control.board import Dossier
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import Step
from aicode.screens import results
from aicode.screens.run_view import RunView, banner, no_run
from aicode.screens.workflow.feed import Feed
from aicode.widgets.diff_view import DiffView
from aicode.widgets.ink import Paragraph, clickable, heading
from aicode.widgets.line_view import LineView
from aicode.widgets.note import Note
from aicode.widgets.offers import offer
from aicode.widgets.page import Page
from aicode.widgets.transcript import Transcript


class Details(Vertical):
    def __init__(self, view: RunView) -> None:
        super().__init__(id="details", classes="panel")
        self._view, self._banner = view, Note(id="banner")
        self.transcript, self.prompt = Transcript(id="transcript"), Page(id="prompt")
        self.evidence, self.diff = Page(id="evidence"), DiffView(id="diff")
        self._tabs: list[LineView] = [self.transcript, self.prompt, self.evidence, self.diff]
        self.tab: LineView = self.transcript
        self.pinned = False
        """The user chose the tab, so it stays as runs start and end."""
        self._feed: Feed | None = None
        self._diffs, self._run_id = results.Diffs(), ""
        self._banner.display = False
        self._show_tab()

    def compose(self) -> ComposeResult:
        yield self._banner
        yield from self._tabs

    @property
    def is_scrolled_back(self) -> bool:
        return self.tab is self.transcript and not self.transcript.following

    async def show(self, journal: Journal, run: Dossier, step: Step | None, *, of_step: bool) -> None:
        """`of_step` when the user is looking at the step, and not at the run as a whole."""
        being_read = self.has_focus_within or (self.is_scrolled_back and run.state.id == self._run_id)
        if not self.pinned and not being_read:
            self._switch(self.transcript if of_step or not run.evidence else self.evidence)
        if run.state.id != self._run_id:
            self._run_id, self._banner.display = run.state.id, True
            self.evidence.scroll_to_row(0)
        self._banner.show(banner(run))
        if self.tab is self.evidence:
            self.evidence.show(results.summary(run))
        elif self.tab is self.diff:
            version = run.version_of(step) if of_step and step else run.versions[0]
            files, why_empty = await self._diffs.read(run, version)
            self.diff.show(files, results.findings(run, version))
            self.diff.when_empty(why_empty)
        else:
            await self._show_step(journal, run, step)

    async def _show_step(self, journal: Journal, run: Dossier, step: Step | None) -> None:
        key = run.state.id, step.id if step else 0
        if not self._feed or self._feed.key != key:
            self._feed = Feed(self.transcript, *key)
            self.prompt.scroll_to_row(0)
        await self._feed.pull(journal)
        self.transcript.when_empty(
            "Making a private copy of your files…" if run.state.status == "running" else "No step began."
        )
        self.prompt.when_empty("Only an agent's step has a prompt. Select one under Steps.")
        if self.tab is self.prompt:
            title = heading(f"Sent to {step.agent} for {step.name}" if step else "")
            self.prompt.show([each for text in self._feed.prompts for each in (title, Paragraph(text))])

    def choose(self, tab: LineView) -> None:
        self.pinned = True
        self._switch(tab)
        self._view.stir()

    def action_choose(self, number: int) -> None:
        self.choose(self._tabs[number])

    @offer("next_tab")
    def next_tab(self, step: int = 1) -> None:
        self.action_choose((self._tabs.index(self.tab) + step) % len(self._tabs))

    @offer("previous_tab")
    def previous_tab(self) -> None:
        self.next_tab(-1)

    @offer("prompt", unless=lambda details: "" if details._view.run else no_run())
    def toggle_prompt(self) -> None:
        self.choose(self.transcript if self.tab is self.prompt else self.prompt)

    def _switch(self, tab: LineView) -> None:
        if tab is not self.tab:
            self.tab, tab.display = tab, True
            if self._view.focused in self._tabs:
                self._view.set_focus(tab)
            self._show_tab()

    def _show_tab(self) -> None:
        labels = []
        for number, tab in enumerate(self._tabs):
            tab.display = tab is self.tab
            label = str(tab.id).title(), "bold underline" if tab.display else "not bold $muted"
            labels.append(clickable(label, f"choose({number})"))
        self.border_title = Content("4 ") + Content("  ").join(labels)
