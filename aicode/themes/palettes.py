"""The built-in themes. Each colour has one meaning, and is a variable of the same name in stylesheets and styles."""

from textual.theme import Theme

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
    "bad": ("#f0808a", "#c4222e", "#ff8787"),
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
_TEXTUAL_PARTS = {
    "scrollbar": "frame",
    "scrollbar-hover": "muted",
    "scrollbar-active": "focus",
    "scrollbar-background": "background",
    "scrollbar-background-hover": "background",
    "scrollbar-background-active": "background",
    "input-selection-background": "cursor",
}


def _theme(name: str) -> Theme:
    colours = {meaning: values[_NAMES.index(name)] for meaning, values in _COLOURS.items()}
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
        dark=name != "light",
        variables=colours | {part: colours[meaning] for part, meaning in _TEXTUAL_PARTS.items()},
    )


THEMES = {name: _theme(name) for name in _NAMES}
