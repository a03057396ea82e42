"""Where the user has been, and what stands around the node that they are at."""

from collections.abc import Callable

from aicode.context.code.model import Link, Node, Page
from aicode.screens.explorer.code import card
from aicode.widgets.wiring import Column

_FIRST_PAGE = 200
_LONGEST = 200


class Side:
    """The edges on one side of a node. Those past the first page are read when the cursor nears them."""

    def __init__(self, read: Callable[[int], Page], *, outgoing: bool) -> None:
        self._read, self._outgoing = read, outgoing
        page = read(_FIRST_PAGE)
        self._links, self.total = page.links, page.total
        self.cursor = self._top = 0

    @property
    def current(self) -> Link:
        return self._links[self.cursor]

    def move(self, rows: int) -> None:
        if len(self._links) < self.total and self.cursor + rows > _FIRST_PAGE // 2:
            self._links = self._read(-1).links or self._links  # a scan may have taken them all meanwhile
            self.total = len(self._links)
        self.cursor = max(0, min(self.cursor + rows, self.total - 1))

    def in_view(self, height: int) -> range:
        self._top = max(0, self.cursor + 1 - height, min(self._top, self.cursor, self.total - height))
        return range(self._top, min(self._top + height, len(self._links)))

    def column(self, height: int, *, has_cursor: bool) -> Column:
        end = self.in_view(height).stop
        rows = [(link.kind, card(link.node)) for link in self._links[self._top : end]]
        cursor = self.cursor - self._top if has_cursor else None
        return Column(rows, self._outgoing, self._top > 0, end < self.total, cursor)


class Stop:
    """A node in the middle, and where the cursor is: on the left (-1), on it (0) or on the right (1)."""

    def __init__(self, node: Node, at: int = 0) -> None:
        self.node, self.at = node, at
        self.rows = {-1: 0, 1: 0}


class Trail:
    def __init__(self) -> None:
        self.behind: list[Stop] = []
        """It ends with the present stop."""
        self.ahead: list[Stop] = []

    @property
    def here(self) -> Stop | None:
        return self.behind[-1] if self.behind else None

    def visit(self, stop: Stop) -> None:
        if not self.here or self.here.node.id != stop.node.id:
            self.behind, self.ahead = [*self.behind[-_LONGEST:], stop], []
        self.behind[-1] = stop

    def back(self) -> None:
        self.ahead.append(self.behind.pop())

    def forward(self) -> None:
        self.behind.append(self.ahead.pop())

    def renew(self, current: Callable[[Node], Node | None]) -> None:
        """After a scan: nodes have moved, and some have gone."""
        for stops in (self.behind, self.ahead):
            for stop in stops[:]:
                if node := current(stop.node):
                    stop.node = node
                else:
                    stops.remove(stop)
