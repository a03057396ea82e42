"""The app's first screen, timed in a terminal: its first frame, its keys, and the first switch to each other screen."""

import asyncio
import sys
from statistics import median

from aicode.engines.runs.journal import open_journal
from benchmarks.app import _BARE, _PROMPT
from benchmarks.common import Figure, scratch_project
from benchmarks.first_frame import Program
from tests.app.acts import start_race
from tests.app.records import record_runs
from tests.support.project import AICODE, Project

_SCREENS = {
    "the review": ("v", "1 Files"),
    "a race": ("V", "Esc Back"),
    "the graph": ("E", "1 Graph"),
    "the settings": (",", "1 Sections"),
    "the dashboard": ("I", "1 Workflows"),
    "the palette": (":", "Type to filter"),
}


def measure() -> list[Figure]:
    async def record() -> None:
        async with open_journal() as journal:
            await record_runs(journal, project, [f"r{number}" for number in range(10_000)])

    with scratch_project() as project:
        project.wait_for("verified", start_race(project))
        asyncio.run(record())
        figures = [*_first_frame(project), *_switches(project)]
        project.write({f"part{n // 100}/unit_{n}.py": f"def work_{n}(): pass\n" for n in range(10_000)})
        project.aicode("graph", "scan")
        return figures + _keys(project)


def _first_frame(project: Project) -> list[Figure]:
    def first_frame(command: list[str]) -> float:
        with Program(command, project.root) as program:
            return program.ms_until(_PROMPT)

    pairs = [(first_frame(AICODE), first_frame([sys.executable, "-c", _BARE])) for _ in range(21)]
    ours, bare = map(median, zip(*pairs, strict=True))
    beside = "a bare Textual app", bare
    return [Figure("First frame, 10,000 stored runs", ours, "ms", beside=beside, at_most=1.3 * bare)]


def _switches(project: Project) -> list[Figure]:
    def switch(key: str, text: str) -> float:
        with Program(AICODE, project.root) as app:
            app.ms_until("implement codex")
            app.press("\t").ms_until("V Watch")
            app.watch(0.5)
            return app.press(key).ms_until(text)

    return [
        Figure(f"First switch to {name}", median(switch(*way) for _ in range(3)), "ms", at_most=150)
        for name, way in _SCREENS.items()
    ]


def _keys(project: Project) -> list[Figure]:
    def each(letters: str, shown: str) -> float:
        times = []
        for end in range(1, len(letters) + 1):
            app.watch(0.3)
            times.append(app.press(letters[end - 1]).ms_until(shown.format(letters[:end])))
        return median(times)

    with Program(AICODE, project.root) as app:
        app.ms_until("implement codex")
        typing = each("abcdefghi", "│ {} ")
        first = app.press(" @unit_").ms_until("part0/unit_0.py")
        app.watch(3)
        narrowing = each("9876", "/unit_{}.py")
        app.press(" \t/r").ms_until("Keep the filter")
        filtering = each("1234", "▌· r{}")
    return [
        Figure("A letter in the task box", typing, "ms", at_most=30),
        Figure("The first @ among 10,000 files", first, "ms"),
        Figure("A letter after it, until the list has changed", narrowing, "ms"),
        Figure("A letter of a filter over 10,000 runs", filtering, "ms"),
    ]
