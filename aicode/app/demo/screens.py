"""The demo's list of parts, and the workflow screen with a way back to it."""

from collections.abc import Mapping
from typing import NamedTuple

from textual.app import ComposeResult
from textual.widget import Widget

from aicode.app.demo import tour
from aicode.app.demo.part import Part
from aicode.app.demo.parts import PARTS
from aicode.engines.control.watching import look
from aicode.engines.reports.lines import STATUS_TONES
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import Status
from aicode.screens.desk import Desk
from aicode.screens.scenes import screen_for
from aicode.screens.view import View
from aicode.screens.workflow.screen import WorkflowScreen
from aicode.widgets.ink import TONES, Paragraph, heading, mark
from aicode.widgets.listing import Listing, Sides
from aicode.widgets.offers import Offer, offer, offers_of
from aicode.widgets.page import Page

_ABOUT = [
    Paragraph("The agents are scripts. No model is called, and no account is needed.", "", mark("doubt")),
    Paragraph("The rest is real: private copies, test runs, ranks and verdicts.", "", mark("good")),
    Paragraph("It all happens in a sample repository, which is removed when you leave.", "", mark("good")),
]


class Row(NamedTuple):
    part: Part
    status: Status | None = None


class PartsScreen(View):
    AUTO_FOCUS = "#choices"
    DEFAULT_CLASSES = "card"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._about, self._list = Page(id="facts", classes="panel"), Listing(_describe, _name, id="choices")
        self._about.border_title, self._about.can_focus, self._list.border_title = "aicode demo", False, "Parts"
        self._runs: dict[str, str] = {}

    def compose(self) -> ComposeResult:
        yield from (self._about, self._list, self.key_bar)

    def panels(self) -> list[Widget]:
        return [self._list]

    def hints(self) -> Mapping[str, str]:
        return {"enter": "Watch", "down": "Next", "up": "Previous", "quit": "Leave the demo"}

    def on_mount(self) -> None:
        self._list.show([Row(part) for part in PARTS])
        self.app.install_screen(RunsScreen(self.desk), "runs")
        self.on_cursor_view_moved()

    async def reload(self, journal: Journal) -> bool:
        statuses = {name: (await look(journal, run)).state.status for name, run in list(self._runs.items())}
        self._list.show([Row(part, statuses.get(part.name)) for part in PARTS])
        self.on_cursor_view_moved()
        return False

    def on_cursor_view_moved(self) -> None:
        part = PARTS[self._list.cursor]
        text = [*_ABOUT, Paragraph(), heading(part.title), Paragraph(part.opening), Paragraph()]
        text += [Paragraph("With real agents, from a shell:", "$muted"), Paragraph(part.command)]
        if len(self._runs) == len(PARTS):
            last = f"That was all. {self.key_for('quit')} leaves. Then run aicode in a project of your own."
            text += [Paragraph(), heading(last)]
        self._about.show(text)

    @offer("enter")
    async def watch_part(self) -> None:
        part = PARTS[self._list.cursor]
        if part.name not in self._runs:
            self._runs[part.name] = await tour.start(await self.desk.journal(), self.desk.checkout, part)
        state = (await look(await self.desk.journal(), self._runs[part.name])).state
        self.app.get_screen("runs", RunsScreen).wanted = state.id
        self.app.push_screen(screen_for(self.desk, state) or self.app.get_screen("runs", RunsScreen))
        self._list.select(next((each.name for each in PARTS if each.name not in self._runs), part.name))


class RunsScreen(WorkflowScreen):
    AUTO_FOCUS = "#runs"
    wanted = ""
    """The run to select, once it is listed."""

    def offers(self) -> dict[str, Offer]:
        return super().offers() | offers_of([_WayBack(self)] if self.panel is self.runs else [])

    async def reload(self, journal: Journal) -> bool:
        eager = await super().reload(journal)
        if self.wanted and self.runs.select(self.wanted):
            self.wanted, self.details.pinned = "", False
            self.go_to(self.runs)
        return eager


class _WayBack(NamedTuple):
    view: View

    @offer("back")
    def leave(self) -> None:
        self.view.app.pop_screen()


def _name(row: Row) -> str:
    return row.part.name


def _describe(row: Row) -> Sides:
    tone = STATUS_TONES[row.status] if row.status else "info"
    return [mark(tone), (row.part.title, "")], [(f"{row.status or ''} ", TONES[tone])]
