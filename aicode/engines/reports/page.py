"""Sheets as one HTML page, which loads nothing and runs no script."""

import html
from collections.abc import Sequence
from importlib.resources import files

from aicode.engines.reports.lines import MARKS
from aicode.engines.reports.sheets import Chart, Sheet
from aicode.text import visible

_MOST_DATES = 7


def as_html(title: str, about: str, sheets: Sequence[Sheet]) -> str:
    style = files(__package__).joinpath("page.css").read_text("utf-8")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{_text(title)}</title>
<style>{style}</style>
<h1>{_text(title)}</h1>
<p class="info">{_text(about)}</p>
{"".join(map(_section, sheets))}</html>
"""


def _section(sheet: Sheet) -> str:
    lines = "".join(f'<li><b class="{tone}">{MARKS[tone]}</b>{_text(text)}</li>' for tone, text in sheet.lines)
    charts = "".join(map(_chart, sheet.charts))
    rows = "".join(_row(row, "td" if number else "th") for number, row in enumerate(sheet.table))
    parts = [
        charts and f'<div class="charts">{charts}</div>',
        rows and f'<div class="wide"><table>{rows}</table></div>',
        lines and f"<ul>{lines}</ul>",
    ]
    body = "".join(reversed(parts) if sheet.lines_first else parts) or '<p class="info">Nothing yet.</p>'
    return f"<section><h2>{_text(sheet.title)}</h2>{body}</section>\n"


def _row(cells: list[str], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{_text(cell)}</{tag}>' for cell in cells)}</tr>\n"


def _chart(chart: Chart) -> str:
    tallest, bars = max(chart.totals) or 1, []
    step = -(-len(chart.labels) // _MOST_DATES) if chart.upright else 1
    for place, (label, total) in enumerate(zip(chart.labels, chart.totals, strict=True)):
        parts = "".join(
            f'<i class="{tone}" style="flex-basis:{values[place] / tallest * 85:.2f}%"'
            f' title="{_text(label)}, {name}: {chart.shown(values[place])}"></i>'
            for name, tone, values in chart.series
            if values[place]
        )
        name = _text(label) if (len(chart.labels) - 1 - place) % step == 0 else ""
        amount = chart.shown(total) if total and len(chart.labels) <= 31 else ""
        bars.append(f'<span class="label">{name}</span><span class="bar">{parts}<small>{amount}</small></span>')
    keys = "".join(f'<b class="{tone}">■</b> {name} ' for name, tone, _ in chart.legend)
    drawn = f'<div class="{"upright" if chart.upright else "flat"}">{"".join(bars)}</div>'
    return f"<figure><figcaption>{chart.title}</figcaption>{drawn}<small>{keys}</small></figure>"


def _text(text: str) -> str:
    return html.escape(visible(text))
