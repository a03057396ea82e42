"""One panel of the dashboard: a sheet's charts, above its text and that of any further sheets."""

from collections.abc import Iterator, Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from aicode.engines.reports.sheets import Sheet
from aicode.screens.dashboard.plot import Figure, legend
from aicode.widgets.ink import Paragraph, fit, heading, paragraph
from aicode.widgets.note import Note
from aicode.widgets.page import Page

_LEAST_CELLS = 10


class Panel(Vertical):
    def __init__(self, number: int, title: str, parts: Sequence[str], *, charted: bool = False) -> None:
        super().__init__(classes="panel")
        self.border_title = self.label = f"{number} {title}"
        self.parts, self._page, self._legend = parts, Page(), Note(classes="legend")
        self._figures = [Figure(), Figure()] if charted else []
        self._sheets: Sequence[Sheet] = []
        self._page.when_empty("Reading the journal…")

    def compose(self) -> ComposeResult:
        yield Vertical(Horizontal(*self._figures), self._legend, classes="charts")
        yield self._page

    def show(self, sheets: Sequence[Sheet]) -> None:
        self._sheets = [sheet for sheet in sheets if sheet.lines or sheet.table]
        charts = sheets[0].charts
        self.set_class(bool(charts), "-charted")
        for figure, chart in zip(self._figures, charts, strict=False):
            figure.show(chart)
        self._legend.show(max((list(legend(chart)) for chart in charts), key=len, default=[]))
        self._page.when_empty("No runs here yet. Start a task, and its figures appear here.")
        self.on_page_rewrapped()

    def on_page_rewrapped(self) -> None:
        text: list[Paragraph] = []
        for sheet in self._sheets:
            lines, table = list(map(paragraph, sheet.lines)), list(_rows(sheet, self._page.width - 2))
            text += [Paragraph(), heading(sheet.title)] * bool(text)
            text += lines + table if sheet.lines_first else table + lines
        self._page.show(text)


def _rows(sheet: Sheet, room: int) -> Iterator[Paragraph]:
    """The first column gives way to the others, and the last wraps beside them."""
    if not sheet.table:
        return
    first, *middle, _ = sheet.widths
    widths = [min(first, max(_LEAST_CELLS, room - sum(width + 2 for width in [0, *middle]) - _LEAST_CELLS)), *middle]
    for number, (*cells, last) in enumerate(sheet.table):
        style = "" if number else "$muted"
        padded = ("".join(text for text, _ in fit([(cell, "")], widths[n])) for n, cell in enumerate(cells))
        yield Paragraph(last, style, ("  ".join([*padded, ""]), style))
