"""One chart, drawn by plotext in the theme's colours."""

from collections.abc import Iterator
from typing import Any

from rich.text import Text
from textual.app import ComposeResult, RenderResult
from textual.color import Color
from textual.containers import Vertical
from textual_plotext import PlotextPlot

from aicode.engines.reports.sheets import Chart
from aicode.themes.palettes import THEMES
from aicode.widgets.ink import TONES, Span, tail
from aicode.widgets.note import Note

_MARKERS = {"doubt": "▓", "bad": "▒", "info": "░"}
"""So that the parts of a bar differ without colour too."""
_CELLS_A_DATE = 8


def legend(chart: Chart) -> Iterator[Span]:
    for name, tone, _ in chart.legend:
        yield from [(_MARKERS.get(tone, "█"), TONES[tone]), (f" {name}  ", "$muted")]


class Figure(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._caption, self._plot = Note(), _Plot()

    def compose(self) -> ComposeResult:
        yield self._caption
        yield self._plot

    def show(self, chart: Chart) -> None:
        if chart != self._plot.chart:
            self._caption.show([(chart.title, "bold")])
            self._plot.chart = chart
            self._plot.refresh()


class _Plot(PlotextPlot):
    """Bars are placed on whole cells, since plotext's own come out uneven in so little room."""

    chart: Chart | None = None

    def render(self) -> RenderResult:
        if not self.chart or self.size.height < 3 or self.size.width < 24:
            return ""
        self.plt.clear_figure()
        self.plt.frame(False)
        (self._upright if self.chart.upright else self._flat)(self.chart)
        drawn = super().render()  # plotext has no way to name the terminal's own colours
        return Text(drawn.plain) if isinstance(drawn, Text) and THEMES[self.app.theme].ansi else drawn

    def _upright(self, chart: Chart) -> None:
        top = max(chart.totals) or 1
        room = self.size.width - len(chart.shown(top)) - 1
        pitch = max(1, (room - 2) // len(chart.labels))
        places: list[float] = [number * pitch for number in range(len(chart.labels))]
        for place, size, marker, colour in self._parts(chart, places):
            sides: Any = [place, place + max(0, pitch - 2)], [0, size]  # plotext's stubs have these wrong
            self.plt.rectangle(sides[0], sides[1], marker=marker, color=colour, fill=True)
        every = -(-_CELLS_A_DATE // pitch)
        self.plt.xticks(places[::-every], chart.labels[::-every])
        self.plt.yticks([0, top], [f"{chart.shown(value)} " for value in (0, top)])
        self.plt.xlim(0, room - 1)
        self.plt.ylim(0, top)

    def _flat(self, chart: Chart) -> None:
        places = list[float](range(self.size.height, 0, -1))[: len(chart.labels)]
        for place, size, marker, colour in self._parts(chart, places):
            self.plt.plot([0, size], [place, place], marker=marker, color=colour)
        amounts = [chart.shown(total) for total in chart.totals]
        digits, names = max(map(len, amounts)), [tail(label, self.size.width // 3) for label in chart.labels]
        self.plt.yticks(places, [f"{names[row]} {amounts[row]:>{digits}} " for row in range(len(places))])
        self.plt.xticks([])
        self.plt.xlim(0, max(chart.totals) or 1)
        self.plt.ylim(1, self.size.height)

    def _parts(self, chart: Chart, places: list[float]) -> Iterator[tuple[float, float, str, tuple[int, int, int]]]:
        """The whole of each bar first, and then ever less of it, to be drawn on top."""
        colours = THEMES[self.app.theme].variables
        for bar, (place, size) in enumerate(zip(places, chart.totals, strict=False)):
            for _, tone, values in reversed(chart.series):
                if values[bar]:
                    yield place, size, _MARKERS.get(tone, "█"), Color.parse(colours[TONES[tone][1:]]).rgb
                    size -= values[bar]
