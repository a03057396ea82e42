"""What the benchmarks share: the figures that they report, and a project to measure in."""

import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from tests.support.isolation import isolated, link_system_programs
from tests.support.project import Project

DOWNLOADS = Path(__file__).resolve().parent.parent / ".rig" / "sdists"
_OUTER_ENVIRONMENT = dict(os.environ)  # pip needs its own settings, which isolation hides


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


def unpack_sdist(requirement: str, project: Project) -> None:
    """Fill a project with a package's source release, which is downloaded once."""
    name, folder = requirement.partition("==")[0], DOWNLOADS / requirement
    if not any(folder.glob("*.tar.gz")):
        download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-binary", name, "-d", folder]
        subprocess.run([*download, requirement], check=True, env=_OUTER_ENVIRONMENT, capture_output=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        members = (member for member in archive if member.isfile())
        project.write({member.name.partition("/")[2]: archive.extractfile(member).read() for member in members})
