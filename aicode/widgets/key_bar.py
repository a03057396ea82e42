"""The footer: as many of the keys that are useful now as there is room for."""

from typing import NamedTuple

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from aicode.widgets.ink import content


class Hint(NamedTuple):
    name: str
    key: str
    label: str


class KeyBar(Widget):
    ALLOW_SELECT = False
    _hints: tuple[list[Hint], list[Hint]] = ([], [])

    def show(self, left: list[Hint], right: list[Hint]) -> None:
        """Those on the `right` always have their place."""
        if (left, right) != self._hints:
            self._hints = left, right
            self.refresh()

    def on_mount(self) -> None:
        self.auto_links = False

    def render(self) -> Content:
        left, right = Content(), Content().join(map(_drawn, self._hints[1]))
        room = self.size.width - right.cell_length
        for hint in map(_drawn, self._hints[0]):
            if left.cell_length + hint.cell_length <= room:
                left += hint
        return left + " " * (room - left.cell_length) + right


def _drawn(hint: Hint) -> Content:
    text = content([(f" {hint.key}", "bold $focus"), (f" {hint.label} ", "")])
    return text.stylize(Style.from_meta({"@click": f"screen.perform('{hint.name}')"}))
