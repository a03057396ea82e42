"""The candidates side by side: as many as there is room for, with the selected one among them."""

from math import ceil

from textual.containers import Grid

from aicode.screens.scenes.pane import Pane

_NARROWEST_LANE, _LOWEST_LANE, _NARROWEST_DIFF = 38, 5, 64


class Panes(Grid):
    def __init__(self) -> None:
        super().__init__(id="panes")
        self.all: dict[str, Pane] = {}
        self.shown: list[str] = []
        self._shape = (1, 1)

    async def lay_out(self, lanes: list[str], selected: str, picked: str, tab: str) -> None:
        """In a comparison, the `picked` one stays in view too."""
        if new := {name: Pane() for name in lanes if name not in self.all}:
            self.all |= new
            await self.mount_all(new.values())
        shape = columns, rows = self._shape_for(len(lanes), tab)
        kept = [picked] if picked and tab != "transcript" and columns > 1 else []
        others, room = [name for name in lanes if name not in kept], max(1, columns * rows - len(kept))
        if len(self.shown) != min(len(lanes), columns * rows) or not {selected, *kept} <= {*self.shown}:
            page = others.index(selected) // room if selected in others else 0
            start = max(0, min(page * room, len(others) - room))
            self.shown = sorted(kept + others[start : start + room])
        if shape != self._shape:
            self._shape, self.styles.grid_size_columns, self.styles.grid_size_rows = shape, columns, rows
            self.set_class(rows > 1, "-crowded")
            self.refresh(layout=True)
        for name, pane in self.all.items():
            pane.switch(tab)
            pane.display = name in self.shown

    def _shape_for(self, count: int, tab: str) -> tuple[int, int]:
        width, height = self.screen.size.width, self.size.height or self.screen.size.height - 6
        if tab != "transcript":
            return min(count, max(2, width // _NARROWEST_DIFF)), 1
        across, down = max(1, width // _NARROWEST_LANE), max(1, height // _LOWEST_LANE)
        shapes = [(columns, ceil(count / columns)) for columns in range(1, across + 1)]
        fitting = [(columns, rows) for columns, rows in shapes if rows <= down] or [(across, down)]
        # With the fewest gaps, and then the fewest rows.
        return min(fitting, key=lambda shape: (shape[0] * shape[1], shape[1]))
