"""What the user has narrowed the graph to, and the queries that follow from it."""

from functools import partial

from aicode.context.code.model import Node, Page
from aicode.screens.explorer.code import Code, Overview
from aicode.screens.explorer.filters import Kind
from aicode.screens.explorer.finder import PATH, SEARCH
from aicode.widgets.actions import key_of


class Selection:
    def __init__(self, code: Code) -> None:
        self._code = code
        self.only: set[Kind] = set()
        self.marked: list[Node] = []

    def kinds(self, what: str) -> list[str]:
        return sorted(kind for of, kind in self.only if of == what)

    def mark(self, node: Node) -> None:
        """Or unmark. A third mark begins a new pair."""
        others = [each for each in self.marked if each.id != node.id]
        self.marked = others if others != self.marked else [*others, node] if len(others) < 2 else [node]

    def links(self, node: Node, outgoing: bool, limit: int) -> Page:
        kinds, node_kinds = self.kinds("edge"), self.kinds("node")
        return self._code.graph.links(node, outgoing=outgoing, kinds=kinds, node_kinds=node_kinds, limit=limit)

    def tabs(self, text: str) -> dict[str, Overview]:
        find, narrow, mark = key_of("search"), key_of("filter"), key_of("mark")
        advice = "Try fewer letters" + (f", or change the filter with {narrow}." if self.kinds("node") else ".")
        how = f"Press {find} and type a name, or words from the code."
        no_match = f"Nothing matches. {advice}" if text.strip() else how
        search = Overview(partial(self._code.search, text, self.kinds("node")), no_match)
        path = Overview(list, f"Mark two nodes with {mark} to see the path between them.")
        if len(self.marked) == 2:
            path = Overview(partial(self._code.path, *self.marked), f"No path joins them. Mark two others with {mark}.")
        return {**self._code.overviews, PATH: path, SEARCH: search}
