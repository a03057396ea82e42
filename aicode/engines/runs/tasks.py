"""A swarm's plan: tasks, and what each needs before it can start."""

import re
from collections import Counter
from graphlib import CycleError, TopologicalSorter

from msgspec import Struct

from aicode.errors import suggest
from aicode.text import listed, one_line

MOST_TASKS = 200
PERSPECTIVES = {
    "implementer": "",
    "tester": "Write tests that would catch real faults, at the edges above all. Mend any fault that they show.",
    "reviewer": "Review the change so far.",
    "security": "Look for injection, missing authorisation, leaked secrets and unsafe defaults, and mend them.",
    "performance": "Measure before you change anything, mend the worst cost first, and keep the behaviour.",
    "verifier": "Go through the goal point by point, and check that the change so far really does each.",
    "researcher": "Find out what the other tasks need to know, and reply with that, naming files and lines.",
    "doc_writer": "Write the documentation, and check each statement in it against the code.",
    "devops": "Look after the build, CI, packaging and deployment.",
}
"""Each with what its agent is told."""
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,39}")


class Task(Struct):
    id: str | int
    task: str
    needs: list[str | int] | None = None
    perspective: str | None = None

    def __post_init__(self) -> None:
        self.perspective = re.sub(r"[\s-]+", "_", (self.perspective or "implementer").strip().lower())

    @property
    def name(self) -> str:
        return _name(self.id)

    @property
    def waits_for(self) -> list[str]:
        return list(dict.fromkeys(map(_name, self.needs or [])))

    def __str__(self) -> str:
        after = f", after {', '.join(self.waits_for)}" if self.needs else ""
        return f"{self.name} ({self.perspective}{after}): {self.task}"


class Tasks(Struct):
    tasks: list[Task]

    def __str__(self) -> str:
        return "\n".join(map(str, self.tasks))

    def problem(self) -> str:
        """Why it cannot be carried out, if it cannot."""
        if not 0 < len(self.tasks) <= MOST_TASKS:
            return f"A plan needs 1 to {MOST_TASKS} tasks, and this has {len(self.tasks):,}."
        names = Counter(task.name for task in self.tasks)
        problems = [f"The id '{one_line(name, 40)}' is used twice." for name, count in names.items() if count > 1]
        problems += [problem for task in self.tasks if (problem := _problem(task, list(names)))]
        try:
            TopologicalSorter({task.name: task.waits_for for task in self.tasks}).prepare()
        except CycleError as cycle:
            problems.append(f"These tasks wait for one another: {' → '.join(cycle.args[1])}.")
        return " ".join(problems[:10])


def _name(given: str | int) -> str:
    """In one case, since it names a folder."""
    return str(given).strip().lower()


def _problem(task: Task, names: list[str]) -> str:
    if not _ID.fullmatch(task.name):
        return f"The id '{one_line(task.name, 50)}' should be at most 40 letters, digits, dots, dashes or underscores."
    if not task.task.strip():
        return f"Task '{task.name}' says nothing."
    if unknown := [f"'{one_line(need, 40)}'" for need in task.waits_for if need not in names]:
        return f"Task '{task.name}' needs {listed(unknown)}, which is not the id of any task."
    if (perspective := str(task.perspective)) not in PERSPECTIVES:
        hint = suggest(perspective, PERSPECTIVES)
        return f"Task '{task.name}' has the unknown perspective '{one_line(perspective, 40)}'. {hint}"
    return ""
