"""A plan as the user has edited it. It may have mistakes, and each change can be taken back."""

from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from aicode.engines.runs.tasks import Task, Tasks


class Draft:
    def __init__(self, plan: Tasks) -> None:
        self.original = plan
        self._versions = [[replace(task, id=task.name, needs=[*task.waits_for]) for task in plan.tasks]]
        self.mistakes: dict[str, str] = {}
        """By task."""
        self.is_sent = False

    @property
    def tasks(self) -> list[Task]:
        return self._versions[-1]

    @property
    def is_edited(self) -> bool:
        return self.tasks != self._versions[0]

    @property
    def can_undo(self) -> bool:
        return len(self._versions) > 1

    def task(self, name: str) -> Task:
        return next(task for task in self.tasks if task.name == name)

    def add(self, task: Task) -> None:
        self._keep([*self.tasks, task])

    def change(self, name: str, new: Task) -> None:
        """Those that need it go on needing it under a new id."""
        self._keep([new if task.name == name else _needing(task, name, [new.name]) for task in self.tasks])

    def remove(self, name: str) -> None:
        """Those that needed it then need what it did, so that none starts too early."""
        inherited = self.task(name).waits_for
        self._keep([_needing(task, name, inherited) for task in self.tasks if task.name != name])

    def undo(self) -> None:
        self._versions.pop()
        self.mistakes = _mistakes(self.tasks)

    def _keep(self, tasks: list[Task]) -> None:
        if tasks != self.tasks:
            self._versions.append(tasks)
            self.mistakes = _mistakes(tasks)


def _needing(task: Task, old: str, new: list[str]) -> Task:
    needs = (each for need in task.waits_for for each in (new if need == old else [need]))
    return replace(task, needs=[need for need in dict.fromkeys(needs) if need != task.name])


def _mistakes(tasks: list[Task]) -> dict[str, str]:
    """A cycle is the one mistake that an edit is allowed to make, since the next edit may be what undoes it."""
    try:
        TopologicalSorter({task.name: task.waits_for for task in tasks}).prepare()
    except CycleError as cycle:
        return dict.fromkeys(cycle.args[1], Tasks(tasks).problem())
    return {}
