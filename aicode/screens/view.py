"""A full screen of numbered panels, which keeps itself up to date with the journal and survives any error."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from inspect import iscoroutinefunction
from typing import TYPE_CHECKING, ClassVar, cast

from textual.widget import Widget

from aicode.errors import explain
from aicode.screens.desk import Desk
from aicode.screens.faults import report
from aicode.screens.general import General
from aicode.screens.keyed import KeyedScreen
from aicode.screens.reading import readers, reading_hints
from aicode.widgets.offers import Offer, offer, offers_of

if TYPE_CHECKING:
    from aicode.engines.runs.journal import Journal

_EAGER_SECONDS, _IDLE_SECONDS = 0.03, 0.5
_STALE_SECONDS = 0.95
"""A runner that dies writes nothing, and a step's clock ticks unprompted."""


class View(KeyedScreen[None]):
    ALLOW_IN_MAXIMIZED_VIEW = "KeyBar, ToastRack"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    ALWAYS_HINTED: ClassVar[Mapping[str, str]] = {"help": ""}

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self._stirred = asyncio.Event()

    def panels(self) -> list[Widget]:
        """In the order of their numbers."""
        raise NotImplementedError

    async def reload(self, journal: Journal) -> bool:
        """Show how things stand now. True while output is expected at any moment."""
        raise NotImplementedError

    def helpers(self) -> Iterable[object]:
        return [General(self)]

    def offers(self) -> dict[str, Offer]:
        return super().offers() | offers_of(readers(self))

    def panel_hints(self) -> Mapping[str, str]:
        return reading_hints(self)

    def stir(self) -> None:
        """Reload now."""
        self._stirred.set()

    def fail(self, error: Exception) -> None:
        self.tell(report(error), severity="error")

    def carry_out(self, offer: Offer) -> None:
        async def errand() -> None:
            with self.acting():
                await cast(Awaitable[None], offer.do())

        if not iscoroutinefunction(offer.do):
            with self.acting():
                offer.do()
        elif self.desk.is_under_way(offer.action.name):
            self.tell("That is already under way.")
        else:
            self.desk.send_on_errand(offer.action.name, errand())

    @contextmanager
    def acting(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.fail(error)
        self.stir()

    def on_mount(self) -> None:
        self.call_after_refresh(lambda: self.run_worker(self._keep_up(), group="journal"))

    def on_screen_resume(self) -> None:
        self.stir()

    @property
    def is_in_sight(self) -> bool:
        """Textual counts a covered screen as current, and its reloads would repaint the one on top."""
        return self.is_active or (self.is_current and self.app.screen.is_modal)

    async def _keep_up(self) -> None:
        seen, reloaded, eager, complaint = None, 0.0, False, ""
        while True:
            try:
                journal = await self.desk.journal()
                version, stale = await journal.version(), time.monotonic() - reloaded > _STALE_SECONDS
                if self._stirred.is_set() or (self.is_in_sight and (version != seen or stale)):
                    self._stirred.clear()
                    seen, reloaded = version, time.monotonic()
                    eager, complaint = await self.reload(journal), ""
                    self.show_hints()
            except Exception as error:
                self._stirred.clear()
                if explain(error) != complaint:  # once, however long it lasts
                    complaint = explain(error)
                    self.fail(error)
            with suppress(TimeoutError):
                async with asyncio.timeout(_EAGER_SECONDS if eager and not complaint else _IDLE_SECONDS):
                    await self._stirred.wait()

    @property
    def panel(self) -> Widget:
        """The one that has the focus."""
        around = self.focused.ancestors_with_self if self.focused else []
        return next((panel for panel in self.panels() if panel in around), self.panels()[0])

    def go_to(self, panel: Widget) -> None:
        if self.maximized not in (None, panel):
            self.minimize()
        self.set_focus(
            next(each for each in panel.walk_children(Widget, with_self=True) if each.can_focus and each.display)
        )
        self.stir()

    @offer("panel")
    def numbered_panel(self) -> None:
        if self.key_position < len(self.panels()):
            self.go_to(self.panels()[self.key_position])

    @offer("next_panel")
    def next_panel(self, step: int = 1) -> None:
        panels = self.panels()
        self.go_to(panels[(panels.index(self.panel) + step) % len(panels)])

    @offer("previous_panel")
    def previous_panel(self) -> None:
        self.next_panel(-1)

    @offer("zoom")
    def zoom(self) -> None:
        self.maximized = None if self.maximized else self.panel
