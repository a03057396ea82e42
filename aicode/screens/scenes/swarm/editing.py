"""The actions that edit a swarm's plan, and start it."""

import re
from collections.abc import Callable
from itertools import count

from msgspec.structs import replace

from aicode.engines.control import steering
from aicode.engines.runs.tasks import MOST_TASKS, PERSPECTIVES, Task, Tasks
from aicode.screens.desk import Desk
from aicode.screens.dialogs import Option, Pick, Write
from aicode.screens.run_view import RunActions, RunView
from aicode.screens.scenes.swarm.draft import Draft
from aicode.screens.scenes.swarm.graph import Graph
from aicode.screens.scenes.swarm.nodes import planned
from aicode.text import counted, one_line
from aicode.widgets.actions import key_of
from aicode.widgets.ink import Paragraph
from aicode.widgets.listing import Listing, Sides
from aicode.widgets.offers import offer


def draft_of(desk: Desk, run_id: str, plan: Tasks) -> Draft:
    drafts = desk.plans
    if run_id not in drafts or drafts[run_id].original != plan:
        drafts[run_id] = Draft(plan)
    return drafts[run_id]


class Form(Listing[tuple[str, str]]):
    def __init__(self) -> None:
        super().__init__(self._sides, lambda field: field[0], id="form")
        self.border_title = "2 Edit"

    def show_task(self, task: Task) -> None:
        values = one_line(task.task, 200), ", ".join(task.waits_for) or "nothing", str(task.perspective), task.name
        self.show(list(zip(("Task", "Needs", "Perspective", "Id"), values, strict=True)))

    def _sides(self, field: tuple[str, str]) -> Sides:
        return [(f"{field[0]:13}", "$muted"), (field[1], "")], []


class Editing(RunActions):
    def __init__(self, view: RunView, draft: Draft, graph: Graph, form: Form) -> None:
        super().__init__(view)
        self.draft, self._graph, self._form = draft, graph, form

    @property
    def _task(self) -> Task:
        assert self._graph.current
        return self.draft.task(self._graph.current.name)

    @offer("pick", unless=lambda self: Tasks(self.draft.tasks).problem() if self.draft.mistakes else "")
    async def start(self) -> None:
        tasks = self.draft.tasks
        await steering.approve(await self.desk.journal(), self.desk.checkout, self.run.state.id, Tasks(tasks))
        self.draft.is_sent = True
        self.view.tell(f"Starting {counted(len(tasks), 'task')}.")

    @offer("add", unless=lambda self: f"A plan has at most {MOST_TASKS} tasks." * (len(self.draft.tasks) >= MOST_TASKS))
    async def add(self) -> None:
        if text := await self._ask("Add a task", "", lambda text: "" if text else "Say what is to be done."):
            stem = "-".join(re.findall("[a-z0-9]+", text.lower())[:3])[:30] or "task"
            taken, names = {task.name for task in self.draft.tasks}, (f"{stem}-{n}" for n in count(2))
            name = stem if stem not in taken else next(name for name in names if name not in taken)
            self.draft.add(Task(name, text, []))
            self._show(name)

    @offer("remove", unless=lambda self: "A plan needs at least one task." * (len(self.draft.tasks) == 1))
    def remove(self) -> None:
        self.draft.remove(name := self._task.name)
        self._show(None)
        self.view.tell(f"Removed {name}. Press {key_of('undo')} to take that back.")

    @offer("undo", unless=lambda self: "" if self.draft.can_undo else "The plan has not been edited.")
    def undo(self) -> None:
        after = self.draft.tasks
        self.draft.undo()
        self._show(next((task.name for task in self.draft.tasks if task not in after), None))

    @offer("edit")
    async def change(self) -> None:
        """The field at the form's cursor, and from anywhere else the wording."""
        task, field = (
            self._task,
            self._form.current[0] if self.view.panel is self._form and self._form.current else "Task",
        )
        if (new := await self._changed(task, field)) is not None:
            self.draft.change(task.name, new)
            self._show(new.name)

    async def _changed(self, task: Task, field: str) -> Task | None:
        others = [other for other in self.draft.tasks if other is not task]
        if field == "Task":
            text = await self._ask(f"Reword {task.name}", task.task, lambda it: "" if it else "Say what is to be done.")
            return replace(task, task=text) if text else None
        if field == "Id":
            alone = [replace(each, needs=[]) for each in others]
            name = await self._ask(
                f"Rename {task.name}", task.name, lambda it: Tasks([Task(it, "…"), *alone]).problem()
            )
            return replace(task, id=name.lower()) if name else None
        if field == "Perspective":
            options = [Option(name, name, text or "Make the change.") for name, text in PERSPECTIVES.items()]
            choice = await Pick(f"Perspective of {task.name}", options, first=str(task.perspective)).ask(self.view)
            return replace(task, perspective=choice) if choice else None
        needs = task.waits_for
        options = [Option(it.name, it.name, one_line(it.task, 200), "✓ needed" * (it.name in needs)) for it in others]
        need = await Pick(f"Add or drop a need of {task.name}", options).ask(self.view)
        return replace(task, needs=[it for it in [*needs, need] if it != need or need not in needs]) if need else None

    async def _ask(self, title: str, text: str, problem_of: Callable[[str], str]) -> str | None:
        about: list[Paragraph] = []
        while (answer := await Write(title, about, "Keep", text).ask(self.view)) is not None:
            if not (problem := problem_of(text := answer.strip())):
                return text
            about = [Paragraph(problem, "$bad")]
        return None

    def _show(self, name: str | None) -> None:
        """At once, since the next key may be waiting to act on it."""
        self._graph.show(planned(self.draft.tasks, self.draft.mistakes))
        self._graph.select(name)
