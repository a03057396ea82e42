"""The theme that the user last chose."""

from contextlib import suppress

from aicode.config.paths import data_folder
from aicode.themes.palettes import THEMES


def chosen_theme() -> str:
    with suppress(OSError, ValueError):
        if (name := (data_folder() / "theme").read_text()) in THEMES:
            return name
    return "dark"


def remember_theme(name: str) -> None:
    (data_folder() / "theme").write_text(name)
