"""What the benchmarks share: the figures that they report, and a project to measure in."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from tests.support.isolation import isolated, link_system_programs
from tests.support.project import Project


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str = ""
    _: KW_ONLY
    beside: tuple[str, float] | None = None
    """A floor or a rival, measured in the same run and the same unit: its name and its value."""
    at_most: float | None = None
    at_least: float | None = None
    """The target, if there is one."""

    @property
    def met(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        too_low = self.at_least is not None and self.value < self.at_least
        return not (too_high or too_low)


@contextmanager
def scratch_project() -> Iterator[Project]:
    """An empty repository with scripted agents, isolated as a test is. Its processes and files go afterwards."""
    with tempfile.TemporaryDirectory(prefix="aicode-bench-") as name:
        folder = Path(name).resolve()
        with isolated(folder, link_system_programs(folder / "system-bin")):
            project = Project(folder / "project", folder / "stage")
            try:
                yield project
            finally:
                project.end_processes()
