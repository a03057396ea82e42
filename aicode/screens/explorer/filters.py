"""Which kinds of edge and of node are shown."""

from collections.abc import Mapping

from textual import events

from aicode.screens.dialogs import Dialog
from aicode.screens.explorer.code import KINDS
from aicode.widgets.ink import Paragraph
from aicode.widgets.listing import Listing, Sides
from aicode.widgets.offers import offer

Kind = tuple[str, str]
"""Such as ("edge", "calls")."""


class Filters(Dialog[set[Kind]]):
    AUTO_FOCUS = "#options"

    def __init__(self, only: set[Kind]) -> None:
        self._only = set(only)
        self.list: Listing[Kind] = Listing(self._sides, lambda kind: kind, id="options")
        super().__init__(
            "Show only", [Paragraph("With no edge or no node marked, all are shown.")], "Filter", self.list
        )

    def on_mount(self) -> None:
        self.list.show([(what, kind) for what, kinds in KINDS.items() for kind in kinds])

    def hints(self) -> Mapping[str, str]:
        return {"mark": "", **super().hints()}

    @offer("mark")
    def toggle_mark(self) -> None:
        self._only ^= {self.list.items[self.list.cursor]}
        self.list.refresh()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.list and event.chain == 1:
            self.toggle_mark()

    @offer("enter")
    def agree(self) -> None:
        self.close(self._only)

    def _sides(self, kind: Kind) -> Sides:
        box = ("■ ", "$focus") if kind in self._only else ("□ ", "$muted")
        return [box, (f"{kind[0]}  ", "$muted"), (kind[1], "")], []
