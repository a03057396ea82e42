"""What a briefing adds to a run, and how often a task finds its specialist with no model."""

import asyncio
import statistics
import subprocess
import sys

from aicode.context.code.graph import CodeGraph
from aicode.context.library import golden
from aicode.context.library.library import load
from aicode.context.library.routing import route
from aicode.context.memory.memory import MemoryOptions, open_memory
from benchmarks.common import Figure, scratch_project, unpack_sdist
from tests.support.project import BUGGY, TESTS

TASKS = [
    "bulk_create ignores update_conflicts on SQLite",
    "A password reset token stays valid after the email changes",
    "The admin's search is slow with many terms",
    "Squashing migrations drops a custom index",
    "Template filters mangle lazy translations",
]
MEMORIES = 1000
# In a process that has loaded what a runner has, and no more.
BRIEF = """
import asyncio, pathlib, sys, time
import aicode.engines.runner
started = time.perf_counter()
from aicode.context.briefing.briefing import brief
briefing = asyncio.run(brief(sys.argv[1], pathlib.Path.cwd(), "project"))
print(time.perf_counter() - started, len(briefing.included))
"""


def measure():
    with scratch_project() as project:
        project.write({"calc.py": BUGGY, "test_calc.py": TESTS})
        tiny = _median(project, ["fix add"] * 5)
        figures = _routing()
    with scratch_project() as project:
        unpack_sdist("django==5.2.7", project)
        unscanned, _ = _brief(project, TASKS[0])
        with CodeGraph(project.root) as graph:
            graph.refresh()
        asyncio.run(_remember(project))
        indexed = _median(project, TASKS)
    return [
        Figure("two files", tiny, "s", at_most=0.2),
        Figure(f"Django, indexed, {MEMORIES:,} memories by keyword", indexed, "s", at_most=1),
        Figure("Django, before its first scan", unscanned, "s", at_most=1),
        *figures,
    ]


async def _remember(project):
    async with open_memory("project", project.root, MemoryOptions(model="")) as memory:
        for number in range(MEMORIES):
            await memory.add(f"{TASKS[number % len(TASKS)]}, case {number}", "decision")


def _median(project, tasks):
    rounds = [_brief(project, task) for task in tasks]
    assert all(included for _, included in rounds)
    return statistics.median(seconds for seconds, _ in rounds)


def _brief(project, task):
    seconds, included = subprocess.check_output([sys.executable, "-P", "-c", BRIEF, task], cwd=project.root).split()
    return float(seconds), int(included)


def _routing():
    library, figures = load(), []
    for held_out, half in ((False, "tuned on"), (True, "held out")):
        routes = [(case, route(library, case.task)) for case in golden.cases() if case.held_out == held_out]
        names = [
            (case.specialist, found.specialist.name if found.specialist else golden.UNKNOWN) for case, found in routes
        ]
        counts = {
            "right": sum(label == name for label, name in names),
            "a wrong specialist": sum(name not in (label, golden.UNKNOWN) for label, name in names),
            "right about editing": sum(case.edits == found.edits for case, found in routes),
        }
        figures += [Figure(f"routes {half}: {what}", count, f"of {len(routes)}") for what, count in counts.items()]
    return figures
