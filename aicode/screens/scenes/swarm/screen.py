"""A swarm: its plan to edit and start, and then its tasks at work."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from aicode.engines.control.board import Dossier
from aicode.engines.reports.lines import Line
from aicode.engines.reports.scenes import lane_line
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import LIVE, State, Step
from aicode.engines.runs.tasks import PERSPECTIVES, Task
from aicode.screens import results
from aicode.screens.desk import Desk
from aicode.screens.scenes.lanes import LanesScreen
from aicode.screens.scenes.pane import Pane, Subject, step_list
from aicode.screens.scenes.swarm.draft import Draft
from aicode.screens.scenes.swarm.editing import Editing, Form, draft_of
from aicode.screens.scenes.swarm.graph import Graph, Neighbours
from aicode.screens.scenes.swarm.nodes import RESULT, Node, at_work, planned, progress
from aicode.text import clip, counted, listed
from aicode.widgets.actions import key_of
from aicode.widgets.ink import Paragraph, Span, mark, paragraph
from aicode.widgets.note import Note
from aicode.widgets.offers import offer

_TALL, _VERY_TALL = 36, 48
"""With room for the neighbours, and for the diff under the transcript."""


class SwarmScreen(LanesScreen):
    AUTO_FOCUS = "#tasks"

    def __init__(self, desk: Desk, state: State) -> None:
        super().__init__(desk, state)
        self.graph, self.neighbours, self.form = Graph(), Neighbours(), Form()
        self.pane, self.second = Pane(), Pane()
        self._progress = Note(id="progress")
        self._editing: Editing | None = None
        self._listed: Dossier | None = None
        self.graph.border_title, self.form.display, self.second.display = "1 Tasks", False, False

    def compose(self) -> ComposeResult:
        body = Horizontal(self.graph, Vertical(self.neighbours, self.form, self.pane, self.second))
        yield from (self.banner, self._progress, body, self.key_bar)

    def panels(self) -> list[Widget]:
        return [self.graph, *(panel for panel in (self.form, self.pane, self.second) if panel.styles.display != "none")]

    def helpers(self) -> Iterable[object]:
        return [*filter(None, [self._editing]), *super().helpers()]

    def objections(self) -> Mapping[str, str]:
        """The planner knows only its own plan, and a yes would start that one."""
        why = f"That would drop your edits. Press {key_of('pick')} to start, or {key_of('undo')} to undo them."
        return {"say": why} if self._editing and self._editing.draft.is_edited else {}

    def hints(self) -> Mapping[str, str]:
        if self._editing:
            enter = "Change" if self.panel is self.form else "Edit"
            return {
                "pick": "Start",
                "enter": enter,
                "add": "",
                "remove": "",
                "undo": "",
                "say": "Ask planner",
                "cancel": "",
                "back": "",
            }
        moves = dict(super().hints())
        retry = (
            {"resume": "Retry the rest"}
            if "resume" in moves and self.run.state.unfinished and self.run.state.lanes
            else {}
        )
        return retry | dict(list(moves.items())[:3]) | {"next_tab": "Tab"} | moves | retry

    @property
    def selected_steps(self) -> Sequence[Step]:
        node = self.graph.current
        return [step for step in self.run.steps if node and step.lane == node.name]

    @property
    def tasks(self) -> list[Task]:
        return self._editing.draft.tasks if self._editing else self.scene.plan.tasks if self.scene.plan else []

    async def show(self, journal: Journal) -> None:
        self._take_up_plan()
        draft = self._editing.draft if self._editing else None
        if draft or self.run is not self._listed:
            self.graph.show(planned(draft.tasks, draft.mistakes) if draft else at_work(self.tasks, self.run))
            self._listed = None if draft else self.run
        if self.graph.following and not draft and self.panel is self.graph and self.pane.transcript.following:
            self._follow()
        node = self.graph.current
        assert node
        if draft:
            self.form.show_task(draft.task(node.name))
        self._progress.show(self._standing(draft))
        self.neighbours.display = self.size.height >= _TALL and bool(self.tasks)
        self.neighbours.show(self.graph)
        if not (has_room := self.size.height >= _VERY_TALL and not draft) and self.panel is self.second:
            self.go_to(self.pane)
        self.second.display = has_room
        self.pane.switch("summary" if draft else self.tab)
        await self.pane.show(journal, self._subject(node, self.pane), self.latest, with_tabs=not draft)
        if has_room:
            self.second.switch("transcript" if self.tab == "diff" else "diff")
            await self.second.show(journal, self._subject(node, self.second), self.latest, with_tabs=False)

    def _standing(self, draft: Draft | None) -> list[Span]:
        if not draft:
            return progress(self.graph.nodes, self.size.width - 2) if self.tasks else [("No plan yet", "$muted")]
        mistake = next(iter(draft.mistakes.values()), "")
        count = counted(len(draft.tasks), "task") + ", edited" * draft.is_edited
        return [(count, "bold"), (mistake and f"  ✗ {mistake}", "$bad")]

    def _take_up_plan(self) -> None:
        """It can be edited for as long as the run asks whether to start it."""
        run, plan, was_editing = self.run, self.scene.plan, self._editing
        asks = run.state.question and not run.state.lanes and run.steps and run.steps[-1].name == "approve"
        draft = draft_of(self.desk, run.state.id, plan) if asks and plan else None
        if run.state.lanes or run.state.taken:  # started or discarded, perhaps from a shell
            self.desk.plans.pop(run.state.id, None)
        draft = None if draft and draft.is_sent else draft
        self._editing = Editing(self, draft, self.graph, self.form) if draft else None
        if bool(draft) != bool(was_editing):
            if self.panel is self.form:
                self.go_to(self.graph)
            self.form.display, self.graph.following = bool(draft), True
            self.graph.put_cursor(0)
            self.call_after_refresh(self.stir)

    def _follow(self) -> None:
        """A task at work, and at the end one that failed, or else the result."""
        live, current = self.run.state.status in LIVE, self.graph.current
        wanted = [node for node in self.graph.nodes if node.status.tone == ("busy" if live else "bad")]
        if current not in wanted and (wanted or not live):
            self.graph.select(wanted[0].name if wanted else RESULT)
        if not self.pinned:
            self.tab = "transcript" if live else "summary"

    def _subject(self, node: Node, pane: Pane) -> Subject:
        run, steps = self.run, self.selected_steps
        title = [(f"{self.panels().index(pane) + 1} {node.label}", ""), (f": {pane.tab}" * (pane is self.second), "")]
        if node.name == RESULT:
            return Subject(
                RESULT,
                title,
                steps,
                run.versions[0],
                lambda: results.summary(run),
                run,
                "Making a private copy of your files…",
            )
        undone = [it.name for it in self.graph.needed_by(node) if it.status.tone != "good"]
        idle = f"It has not begun. It needs {listed(undone)}." if undone else "It has not begun."
        version = self.version_of(node.name)
        return Subject(node.name, title, steps, version, lambda: self._summary(node), replace(run, evidence=None), idle)

    def _summary(self, node: Node) -> list[Paragraph]:
        state, task = self.run.state, next(task for task in self.tasks if task.name == node.name)
        mistake = self._editing.draft.mistakes.get(node.name) if self._editing else None
        links = {"Needs": node.needs, "Needed by": [it.name for it in self.graph.needing(node) if it.name != RESULT]}
        told = PERSPECTIVES[str(task.perspective)]
        parts = [
            [Paragraph(mistake, "$bad", mark("bad"))] if mistake else [],
            [paragraph(lane_line(node.name, state))] if node.name in state.lanes else [],
            [Paragraph(clip(task.task, 20_000)), *[Paragraph(told, "$muted")] * bool(told)],
            [paragraph(Line("info", f"{label} {', '.join(names)}")) for label, names in links.items() if names],
            step_list(self.selected_steps, state),
        ]
        return [each for part in parts if part for each in (Paragraph(), *part)][1:]

    @offer("enter")
    def go_in(self) -> None:
        if not self._editing:
            self.go_to(self.pane)
        elif self.panel is not self.form:
            self.go_to(self.form)
        else:
            self.perform("edit")
