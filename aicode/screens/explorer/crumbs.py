"""The top line: the progress of a scan, and as many of the trail's latest stops as fit."""

from aicode.screens.explorer.trail import Trail
from aicode.widgets.ink import Span, mark, tail, width_of
from aicode.widgets.note import Note


class Crumbs(Note):
    def __init__(self, trail: Trail, title: str) -> None:
        super().__init__(id="crumbs")
        self._trail, self._title = trail, title
        self._progress: list[Span] = []

    def report(self, progress: str) -> None:
        self._progress = [mark("busy"), (f"{progress}…  ", "")] if progress else []
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        stops = self._stops(self.size.width - width_of(self._progress))
        self.show([*self._progress, *stops] or [(self._title, "$muted")])

    def _stops(self, width: int) -> list[Span]:
        if not (here := self._trail.here):
            return []
        ahead = f" › {len(self._trail.ahead)} ahead" if self._trail.ahead else ""
        spans = [(tail(here.node.name, width - len(ahead) - 4), "bold"), (ahead, "$muted")]
        for stop in reversed(self._trail.behind[:-1]):
            if width_of([crumb := (f"{stop.node.name} › ", "$muted"), *spans]) > width - 4:
                return [("… › ", "$muted"), *spans]
            spans.insert(0, crumb)
        return spans
