"""What is changed in a Textual app: errors do not end it, and `NO_COLOR` means none."""

import os
from typing import Any

from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.filter import Monochrome, NoColor

from aicode.screens.faults import contain_faults
from aicode.text import plain
from aicode.themes.palettes import THEMES

_FAINT, _GREY = Style(dim=True), 8


class _Colourless(NoColor):
    """What was grey is faint."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        faint = [
            Segment(text, style + _FAINT if style and style.color and style.color.number == _GREY else style)
            for text, style, _ in segments
        ]
        return super().apply(faint, background)


def fit_out(app: App[Any]) -> None:
    contain_faults(app)
    if app.no_color:  # Textual would paint in greys, and even when the variable is empty
        filters, instead = app.get_line_filters, [_Colourless()] if os.environ.get("NO_COLOR") else []
        vars(app)["get_line_filters"] = lambda: [f for f in filters() if not isinstance(f, Monochrome)] + instead
    for problem in THEMES.problems[:3]:
        app.notify(f"A theme is left out. {plain(problem)}", severity="warning", timeout=15, markup=False)
