"""The themes. Each colour has one meaning, and is a variable of the same name in stylesheets and styles."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from textual.theme import Theme

from aicode.config.paths import user_config_folder
from aicode.errors import UsageError

# The tints are chosen to stay apart from the background on a terminal with 256 colours.
_NAMES = ("dark", "light", "high-contrast")
_COLOURS = {
    "background": ("#14171c", "#fcfcfa", "#000000"),
    "foreground": ("#d7dbe0", "#24292f", "#ffffff"),
    "muted": ("#8a93a0", "#636c76", "#d0d0d0"),
    "frame": ("#414956", "#b8bfc7", "#bcbcbc"),
    "band": ("#25282e", "#eceef0", "#303030"),  # behind headings, and the cursor of a panel that has no focus
    "cursor": ("#2b3c58", "#d3e3fa", "#0000af"),
    "focus": ("#7aa9f7", "#0a5fc9", "#87d7ff"),  # what takes keys, and the keys themselves
    "good": ("#7fc98a", "#19733a", "#00ff5f"),
    "bad": ("#f0808a", "#c4222e", "#ffafaf"),
    "doubt": ("#e3bd6d", "#8a5d00", "#ffff00"),
    "busy": ("#62c6d4", "#0b7285", "#00ffff"),
    "added": ("#16301f", "#e3f7e7", "#003300"),
    "added-word": ("#24572e", "#b0e8bd", "#005f00"),
    "removed": ("#341d22", "#fdebea", "#3f0000"),
    "removed-word": ("#642b34", "#f9c2c0", "#870000"),
    "keyword": ("#c5a0ee", "#7b3fc9", "#ffafff"),
    "literal": ("#dba98a", "#9a4a12", "#ffd7af"),
    "name": ("#a3c3e8", "#1f4f8f", "#afd7ff"),
}
# The terminal's own sixteen, on its own background, which may be light or dark. So nothing is tinted.
TERMINAL = "terminal"
_ANSI = dict.fromkeys(_COLOURS, "default") | {
    "muted": "bright_black",
    "frame": "bright_black",
    "focus": "bright_blue",
    "good": "green",
    "bad": "red",
    "doubt": "yellow",
    "busy": "cyan",
    "keyword": "magenta",
    "literal": "yellow",
    "name": "cyan",
}
FOR_TINTS = {
    "on $cursor": "bold",
    "on $added-word": "underline",
    "on $removed-word": "underline",
    "on $added": "$good",
    "on $removed": "$bad",
}
"""What stands in for them there."""
_TEXTUAL_PARTS = {
    "scrollbar": "frame",
    "scrollbar-hover": "muted",
    "scrollbar-active": "focus",
    "scrollbar-background": "background",
    "scrollbar-background-hover": "background",
    "scrollbar-background-active": "background",
    "input-selection-background": "cursor",
    "ansi-background": "background",
    "ansi-foreground": "foreground",
}


def _theme(name: str, colours: dict[str, str], *, dark: bool) -> Theme:
    return Theme(
        name,
        primary=colours["focus"],
        success=colours["good"],
        warning=colours["doubt"],
        error=colours["bad"],
        foreground=colours["foreground"],
        background=colours["background"],
        surface=colours["background"],
        panel=colours["band"],
        dark=dark,
        ansi=name == TERMINAL,
        variables=colours | {part: colours[meaning] for part, meaning in _TEXTUAL_PARTS.items()},
    )


@cache
def _themes_with(folder: Path) -> tuple[dict[str, Theme], list[str]]:
    palettes = {name: {meaning: row[index] for meaning, row in _COLOURS.items()} for index, name in enumerate(_NAMES)}
    themes = {name: _theme(name, colours, dark=name != "light") for name, colours in palettes.items()}
    themes[TERMINAL] = _theme(TERMINAL, {meaning: f"ansi_{colour}" for meaning, colour in _ANSI.items()}, dark=True)
    problems = list[str]()
    for path in sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in (".yaml", ".yml")):
        from aicode.themes.files import read_theme

        try:
            if path.stem in themes:
                raise UsageError(f"{path}: there is a theme called {path.stem} already. Rename this file.")
            base, colours = read_theme(path, palettes)
            themes[path.stem] = _theme(path.stem, colours, dark=themes[base].dark)
        except UsageError as error:
            problems.append(str(error))
    return themes, problems


class _Themes(Mapping[str, Theme]):
    """The built-in ones, and the user's own, whose files are read once."""

    @property
    def _read(self) -> tuple[dict[str, Theme], list[str]]:
        return _themes_with(user_config_folder() / "themes")

    @property
    def problems(self) -> list[str]:
        """One for each file that is left out."""
        return self._read[1]

    def __getitem__(self, name: str) -> Theme:
        return self._read[0][name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._read[0])

    def __len__(self) -> int:
        return len(self._read[0])


THEMES = _Themes()
