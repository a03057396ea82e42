"""One chart, drawn by plotext in the theme's colours."""

from textual.app import ComposeResult, RenderResult
from textual.color import Color
from textual.containers import Vertical
from textual_plotext import PlotextPlot

from aicode.engines.reports.sheets import Chart
from aicode.themes.palettes import THEMES
from aicode.widgets.ink import TONES, Span, content, flat, tail
from aicode.widgets.note import Note

_MARKERS = {"doubt": "▓", "bad": "▒", "info": "░"}
"""So that the parts of a bar differ without colour too."""
_CELLS_A_DATE = 8


class Figure(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._caption, self._plot = Note(), _Plot()

    def compose(self) -> ComposeResult:
        yield self._caption
        yield self._plot

    def show(self, chart: Chart | None) -> None:
        self.display = chart is not None
        if chart and chart != self._plot.chart:
            caption: list[Span] = [(chart.title, "bold")]
            for name, tone, _ in chart.legend:
                caption += [(f" {_MARKERS.get(tone, '█')}", TONES[tone]), (name.split()[0], "$muted")]
            self._caption.update(content(caption))
            self._plot.chart = chart
            self._plot.refresh()


class _Plot(PlotextPlot):
    chart: Chart | None = None

    def render(self) -> RenderResult:
        if not self.chart or self.size.height < 3 or self.size.width < 20:
            return ""
        self.plt.clear_figure()
        self.plt.frame(False)
        (self._upright if self.chart.upright else self._flat)(self.chart)
        return super().render()

    def _upright(self, chart: Chart) -> None:
        places, top = list(range(len(chart.labels))), max(chart.totals) or 1
        self._stack(chart, places, "vertical", 0.5)
        every = -(-len(places) * _CELLS_A_DATE // self.size.width)
        self.plt.xticks(places[::-every], chart.labels[::-every])
        self.plt.ylim(0, top)
        self.plt.yticks([0, top], [f"{chart.shown(value)} " for value in (0, top)])

    def _flat(self, chart: Chart) -> None:
        """A row to each bar, from the top."""
        rows = self.size.height
        places = list(range(rows, 0, -1))[: len(chart.labels)]
        self._stack(chart, places, "horizontal", 0)
        amounts = [chart.shown(total) for total in chart.totals]
        size = max(map(len, amounts))
        names = (tail(flat(label), self.size.width // 3) for label in chart.labels)
        self.plt.yticks(places, [f"{name} {amount:>{size}} " for name, amount in zip(names, amounts, strict=True)][:rows])
        self.plt.ylim(1, rows)
        self.plt.xlim(0, max(chart.totals) or 1)
        self.plt.xticks([])

    def _stack(self, chart: Chart, places: list[int], orientation: str, width: float) -> None:
        """The whole of each bar first, and then ever less of it on top."""
        colours = THEMES[self.app.theme].variables
        for last in reversed(range(len(chart.series))):
            tone, own = chart.series[last][1:]
            bars = [(at, sum(each.values[n] for each in chart.series[: last + 1])) for n, at in enumerate(places) if own[n]]
            colour, marker = Color.parse(colours[TONES[tone][1:]]).rgb, _MARKERS.get(tone, "█")
            for at, size in bars:
                sides = [at - width / 2, at + width / 2], [0, size]
                self.plt.rectangle(*(sides if orientation == "vertical" else sides[::-1]), marker, colour, fill=True)
