"""The first run and the demo, timed in a terminal."""

import sys
import time
from statistics import median

from benchmarks.app import _BARE, _PROMPT
from benchmarks.common import Figure, scratch_project
from benchmarks.first_frame import Program
from tests.support.project import AICODE

_TIMES = 9


def measure() -> list[Figure]:
    with scratch_project() as project:

        def first_frame(command: list[str], text: str) -> float:
            with Program(command, project.root) as program:
                return program.ms_until(text)

        project.configure().unlink()
        project.commit({"test_a.py": "def test_a(): pass\n"})
        cases = [(AICODE, "Welcome to aicode"), (AICODE, "Watch the demo"), ([sys.executable, "-c", _BARE], _PROMPT)]
        rounds = [[first_frame(*case) for case in cases] for _ in range(_TIMES)]
        welcome, surveyed, bare = map(median, zip(*rounds, strict=True))
        started = time.monotonic()
        project.aicode("demo")
        demo = time.monotonic() - started
    return [
        Figure("The welcome's first frame", welcome, "ms", beside=("a bare Textual app", bare), at_most=1.3 * bare),
        Figure("Until it lists the agents and checks", surveyed, "ms"),
        Figure("The whole demo, in a pipe", demo, "s"),
    ]
