"""One panel of the dashboard: a sheet's charts, above its text and that of any further sheets."""

from collections.abc import Iterator, Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from aicode.engines.reports.sheets import Sheet
from aicode.screens.dashboard.plot import Figure
from aicode.widgets.ink import Paragraph, heading, paragraph
from aicode.widgets.page import Page


class Panel(Vertical):
    def __init__(self, number: int, title: str, parts: Sequence[str], *, charted: bool = False) -> None:
        super().__init__(classes="panel")
        self.border_title = self.label = f"{number} {title}"
        self.parts, self.page = parts, Page()
        self._figures = [Figure(), Figure()] if charted else []
        self._charts = Horizontal(*self._figures, classes="charts")
        self._charts.display = False
        self.page.when_empty("Reading the journal…")

    def compose(self) -> ComposeResult:
        yield self._charts
        yield self.page

    def show(self, sheets: Sequence[Sheet]) -> None:
        self._charts.display = bool(self._figures and sheets[0].charts)
        for figure, chart in zip(self._figures, sheets[0].charts, strict=False):
            figure.show(chart)
        text: list[Paragraph] = []
        for sheet in (sheet for sheet in sheets if sheet.lines or sheet.table):
            text += [Paragraph()] * bool(text) + [heading(sheet.title)] * (len(sheets) > 1) + _paragraphs(sheet)
        self.page.when_empty("No runs here yet.")
        self.page.show(text)


def _paragraphs(sheet: Sheet) -> list[Paragraph]:
    lines, table = list(map(paragraph, sheet.lines)), list(_rows(sheet))
    return lines + table if sheet.lines_first else table + lines


def _rows(sheet: Sheet) -> Iterator[Paragraph]:
    """The last column wraps beside the others."""
    widths = sheet.widths
    for number, (*cells, last) in enumerate(sheet.table):
        style = "" if number else "$muted"
        yield Paragraph(last, style, ("".join(f"{cell:{widths[n]}}  " for n, cell in enumerate(cells)), style))
