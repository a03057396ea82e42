"""Four panels on a large screen, and one at a time on a small one."""

from collections.abc import Mapping
from datetime import date

from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget

from aicode.engines.control.history import History
from aicode.engines.reports.overview import overview
from aicode.engines.reports.sheets import SHEETS, totals
from aicode.engines.runs.journal import Journal
from aicode.screens.dashboard.panel import Panel
from aicode.screens.desk import Desk
from aicode.screens.view import View
from aicode.widgets.ink import Span
from aicode.widgets.note import Note
from aicode.widgets.offers import offer

_DEEDS = 200


class DashboardScreen(View):
    AUTO_FOCUS = "Page"
    CSS_PATH = "screen.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (160, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]  # noqa: RUF012

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._banner, self._totals = Note(id="banner"), ""
        self._panels = [
            Panel(1, "Workflows", ["workflows"], charted=True),
            Panel(2, "Agents", ["agents"], charted=True),
            Panel(3, "Health", ["health", "config", "run"]),
            Panel(4, "Audit trail", ["audit"]),
        ]
        self._panels[0].add_class("-current")
        self._history: History | None = None
        self._seen: object = None

    def compose(self) -> ComposeResult:
        yield self._banner
        yield Container(*self._panels, id="body")
        yield self.key_bar

    def panels(self) -> list[Widget]:
        return list(self._panels)

    def hints(self) -> Mapping[str, str]:
        return {"back": "", "next_panel": "", "down": "Scroll", "zoom": ""}

    async def reload(self, journal: Journal) -> bool:
        self._history = history = self._history or await History.of(journal, self.desk.checkout)
        changed, trail = await history.refresh(journal), await journal.trail(history.projects, limit=_DEEDS)
        if changed or (trail, date.today()) != self._seen:
            report = await overview(journal, history.runs, trail)
            self._seen, self._totals = (trail, date.today()), totals(report)
            for panel in self._panels:
                panel.show([SHEETS[part](report) for part in panel.parts])
        self._show_banner()
        return False

    def go_to(self, panel: Widget) -> None:
        for each in self._panels:
            each.set_class(each is panel, "-current")
        super().go_to(panel)

    def on_descendant_focus(self) -> None:
        if not self.panel.has_class("-current"):  # by a click
            self.go_to(self.panel)

    def _show_banner(self) -> None:
        tabs: list[Span] = [(f"{it.label}  ", "bold $focus" if it is self.panel else "$muted") for it in self._panels]
        self._banner.show([*tabs, (f" {self._totals}", "")])

    @offer("next_tab")
    def next_tab(self) -> None:
        self.next_panel()

    @offer("previous_tab")
    def previous_tab(self) -> None:
        self.next_panel(-1)

    @offer("dashboard")
    def close_again(self) -> None:
        self.back()

    @offer("back")
    def back(self) -> None:
        if self.maximized:
            self.minimize()
        else:
            self.app.pop_screen()
