"""The config studio, timed in a terminal, with a config of the usual size and with a huge one."""

from pathlib import Path
from statistics import median

from benchmarks.common import Figure, scratch_project
from benchmarks.first_frame import Program
from tests.support.project import AICODE

_F2, _TIMES = "\x1bOQ", 5


def measure() -> list[Figure]:
    return [*_figures(agents=50, at_most=150), *_figures(agents=1000, at_most=None)]


def _figures(agents: int, at_most: float | None) -> list[Figure]:
    with scratch_project() as project:
        project.commit({"a.py": "pass\n"})
        entries = (f"  a{number}:  # a remark\n    type: command\n    command: cat\n" for number in range(agents))
        project.configure().write_text("checks: ['true']\nagents:\n" + "".join(entries))
        opened, moved, changed = map(median, zip(*(_visit(project.root) for _ in range(_TIMES)), strict=True))
    size = f"{agents * 3:,} lines"
    return [
        Figure(f"Opening the studio, {size}", opened, "ms", at_most=at_most),
        Figure(f"To the next row, {size}", moved, "ms"),
        Figure(f"Changing a value, {size}", changed, "ms"),
    ]


def _visit(root: Path) -> tuple[float, float, float]:
    with Program(AICODE, root) as app:
        app.ms_until("implement a0")
        app.watch(0.5)
        opened = app.press(_F2).ms_until("1 Sections")
        app.press("\r").ms_until("agents.a0")
        app.watch(0.5)
        moved = app.press("j").ms_until("agents.a1")
        app.press("\rjjj").ms_until("agents.a1.enabled")
        app.watch(0.3)
        return opened, moved, app.press(" ").ms_until("unsaved")
