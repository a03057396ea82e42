"""Joins the explorer's panels: a list shows its selection in the graph, and the graph its cursor in the source."""

from collections.abc import Callable, Iterable, Mapping

from textual import work
from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget

from aicode.engines.runs.journal import Journal
from aicode.errors import explain
from aicode.screens.desk import Desk
from aicode.screens.explorer.actions import Actions
from aicode.screens.explorer.background import Background
from aicode.screens.explorer.code import Code
from aicode.screens.explorer.crumbs import Crumbs
from aicode.screens.explorer.finder import Finder
from aicode.screens.explorer.neighbours import Neighbours
from aicode.screens.explorer.selection import Selection
from aicode.screens.explorer.trail import Stop, Trail
from aicode.screens.view import View
from aicode.widgets.actions import key_of
from aicode.widgets.ink import content
from aicode.widgets.offers import offer
from aicode.widgets.source_view import SourceView


class ExplorerScreen(View):
    AUTO_FOCUS = "#entries"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (160, "-wide")]  # noqa: RUF012

    def __init__(self, desk: Desk, begin_task: Callable[[str], None]) -> None:
        super().__init__(desk)
        self.begin_task, self._code = begin_task, Code(desk.checkout.root)
        self._background = Background(self._code.graph)
        desk.on_close(self._background.close)
        self.trail, self.selection = Trail(), Selection(self._code)
        self.graph = Neighbours(self.selection.links, self._walk)
        self.finder = Finder(self.selection.tabs, self._background, self._preview)
        self._crumbs = Crumbs(self.trail, f"The code graph of {desk.checkout.root.name}")
        self.source = SourceView(id="source", classes="panel")
        self.source.border_title = "3 Source"

    def compose(self) -> ComposeResult:
        yield self._crumbs
        yield Container(self.graph, self.finder, self.source, id="body")
        yield self.key_bar

    def panels(self) -> list[Widget]:
        return [self.graph, self.finder, self.source]

    def helpers(self) -> Iterable[object]:
        return [self.finder, self.finder.list, Actions(self), *super().helpers()]

    def hints(self) -> Mapping[str, str]:
        if self.focused is self.finder.box:
            return {"enter": "Go to it", "down": "", "up": "", "back": "List"}
        lists, back = {"next_tab": self.finder.neighbour(1)}, "Leave"
        if self.panel is self.graph:
            first = {"left": "In", "right": "Out", "earlier": "", "later": ""}
        else:
            first = {"enter": "", **lists} if self.panel is self.finder else {}
            back = "Back" if self.trail.here or self.finder.group else back
        return (
            first
            | {"search": "", "back": back, "memory": "", "edit": "", "task_about": "", "mark": "", "filter": ""}
            | lists
        )

    async def action_perform(self, name: str, key_position: int = 0) -> None:
        if self.focused is self.finder.box:
            with self.acting():
                await self.finder.catch_up()
        await super().action_perform(name, key_position)

    async def reload(self, journal: Journal) -> bool:
        return False  # nothing here comes from the journal

    @work
    async def rescan(self) -> None:
        await self.ready.wait()  # a small project is scanned before the panels are there
        self.graph.when_empty(f"Reading the project. {key_of('back')} leaves, and the scan goes on.")
        self.source.when_empty("The selected node's source shows here.")
        try:
            await self._background.scan(self._crumbs.report)
            current = self._code.graph.current
            self.trail.renew(current)
            self.selection.marked = [node for node in map(current, self.selection.marked) if node]
            self.graph.when_empty(f"Press {key_of('search')} to search, or pick from a list.")
            self.graph.show(self.trail.here)
            self._preview()
            self.finder.renew()
        except Exception as error:
            self.graph.when_empty(f"{explain(error)} To try again, leave with {key_of('back')} and come back.")
            self.fail(error)
        self._crumbs.report("")

    def show_cursor(self) -> None:
        graph, only = self.graph, ", ".join(self.selection.kinds("edge") + self.selection.kinds("node"))
        graph.marked = [node.id for node in self.selection.marked]
        notes = [
            *(f"■ {node.name}" for node in self.selection.marked),
            *[f"only {only} ({key_of('filter')})"] * bool(only),
        ]
        graph.border_subtitle = content([(" · ".join(notes), "")])
        self.source.show(self._code.excerpt(graph.node, graph.link) if graph.node else None)
        self._crumbs.redraw()
        self.show_hints()

    def on_neighbours_moved(self) -> None:
        self.show_cursor()

    def on_cursor_view_moved(self) -> None:
        self._preview()

    def _preview(self) -> None:
        """The trail takes in a list's selection only when the user goes to it."""
        if self.panel is self.finder and (entry := self.finder.list.current):
            with self.acting():
                node = self._code.graph.current(entry.node)
                self.graph.show(Stop(node) if node else None)

    def go_to(self, panel: Widget) -> None:
        super().go_to(panel)
        self.on_descendant_focus()

    def on_descendant_focus(self) -> None:
        if self.panel is not self.finder and self.graph.stop:
            self.trail.visit(self.graph.stop)
            self._crumbs.redraw()

    def _walk(self, stop: Stop) -> None:
        self.trail.visit(stop)
        self.graph.show(stop)

    @work
    async def show_file(self, path: str) -> None:
        await self.rescan().wait()
        with self.acting():
            self._walk(Stop(self._code.graph.find(path)))
            self.go_to(self.graph)

    def return_to_trail(self) -> None:
        self.graph.show(self.trail.here)
        self.go_to(self.graph)

    @offer("enter")
    def go_in(self) -> None:
        if self.panel is self.finder:
            if (entry := self.finder.list.current) and entry.members:
                self.finder.open_group(entry)
            elif entry:
                self._preview()
                self.go_to(self.graph)

    @offer("back")
    def back_out(self) -> None:
        if self.focused is self.finder.box:
            self.set_focus(self.finder.list)
        elif self.panel is self.finder and self.finder.group:
            self.finder.close_group()
        elif self.panel is not self.graph and self.trail.here:
            self.return_to_trail()
        else:
            self.app.pop_screen()
