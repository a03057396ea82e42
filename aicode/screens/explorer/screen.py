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
from aicode.screens.explorer.finder import Finder
from aicode.screens.explorer.neighbours import Neighbours
from aicode.screens.explorer.selection import Selection
from aicode.screens.explorer.trail import Stop, Trail
from aicode.screens.view import View
from aicode.widgets.ink import content, mark, width_of
from aicode.widgets.note import Note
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
        self.source, self._crumbs, self._progress = SourceView(id="source", classes="panel"), Note(id="crumbs"), ""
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
        walk = {"left": "In", "right": "Out", "earlier": "", "later": ""} if self.panel is self.graph else {"enter": ""}
        lists = {"next_tab": self.finder.neighbour(1)}
        rest = {"search": "", "edit": "", "task_about": "", "mark": "", "filter": "", "back": "Leave"}
        return walk | rest | lists if self.panel is self.graph else walk | lists | rest

    async def action_perform(self, name: str, key_position: int = 0) -> None:
        if self.focused is self.finder.box:
            with self.acting():
                await self.finder.catch_up()
        await super().action_perform(name, key_position)

    async def reload(self, journal: Journal) -> bool:
        return False  # nothing here comes from the journal

    @work(group="scan", exclusive=True)
    async def rescan(self) -> None:
        self.graph.when_empty("Reading the project. Esc leaves, and the scan goes on.")
        self.source.when_empty("The selected node's source shows here.")
        try:
            await self._background.scan(self._show_progress)
            current = self._code.graph.current
            self.trail.renew(current)
            self.selection.marked = [node for node in map(current, self.selection.marked) if node]
            self.graph.when_empty("Press / to search, or pick from a list.")
            self.graph.show(self.trail.here)
            self.finder.renew()
        except Exception as error:
            self.graph.when_empty(f"{explain(error)} To try again, leave with Esc and come back.")
            self.fail(error)
        self._show_progress("")

    def _show_progress(self, progress: str) -> None:
        self._progress = progress
        self.on_resize()

    def on_resize(self) -> None:
        progress = [mark("busy"), (f"{self._progress}…  ", "")] if self._progress else []
        crumbs = self.trail.crumbs(self.size.width - 2 - width_of(progress))
        self._crumbs.show([*progress, *crumbs] or [(f"The code graph of {self.desk.checkout.root.name}", "$muted")])

    def show_cursor(self) -> None:
        graph, only = self.graph, ", ".join(self.selection.kinds("edge") + self.selection.kinds("node"))
        graph.marked = [node.id for node in self.selection.marked]
        notes = [*(f"■ {node.name}" for node in self.selection.marked), *[f"only {only} (F)"] * bool(only)]
        graph.border_subtitle = content([(" · ".join(notes), "")])
        self.source.show(self._code.excerpt(graph.node, graph.link) if graph.node else None)
        self.on_resize()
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
            self.on_resize()

    def _walk(self, stop: Stop) -> None:
        self.trail.visit(stop)
        self.graph.show(stop)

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
