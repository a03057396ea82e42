"""The theme that the user last chose, if the terminal can show it."""

import os
from contextlib import suppress

from rich.console import Console
from textual.constants import COLOR_SYSTEM

from aicode.config.paths import data_folder
from aicode.themes.palettes import TERMINAL, THEMES


def chosen_theme() -> str:
    colours = Console(force_terminal=True).color_system if COLOR_SYSTEM == "auto" else COLOR_SYSTEM
    if os.environ.get("NO_COLOR") or colours not in ("256", "truecolor"):
        return TERMINAL
    with suppress(OSError, ValueError):
        if (name := (data_folder() / "theme").read_text()) in THEMES:
            return name
    return "dark"


def remember_theme(name: str) -> None:
    (data_folder() / "theme").write_text(name)
