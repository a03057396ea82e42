"""The app, timed in a terminal: its first frame, its keys, a huge diff, a huge transcript, and idling."""

import asyncio
import os
import sys
from statistics import median

from aicode.engines.agents.interface import Text
from aicode.engines.runs.journal import open_journal
from benchmarks.common import Figure, scratch_project
from benchmarks.first_frame import Program
from tests.app.records import record_run, record_runs
from tests.support.project import AICODE, Project

_BARE = """
from textual.app import App
from textual.widgets import Input

class Bare(App):
    def compose(self):
        yield Input(placeholder="What should be done?")

Bare().run()
"""
_PROMPT = "What should be done?"
_TIMES = 7


def measure() -> list[Figure]:
    figures = []
    for part in (_many_runs, _huge_diff, _huge_transcript, _long_transcript, _waiting, _latency):
        with scratch_project() as project:
            project.commit({"a.py": "pass\n"})
            project.configure(checks=[{"run": "true"}])
            figures += part(project)
    return figures


def _many_runs(project: Project) -> list[Figure]:
    async def record() -> None:
        async with open_journal() as journal:
            await record_runs(journal, project, [f"r{number}" for number in range(10_000)])

    def first_frame(command: list[str]) -> float:
        with Program(command, project.root) as program:
            return program.ms_until(_PROMPT)

    asyncio.run(record())
    pairs = [(first_frame(AICODE), first_frame([sys.executable, "-c", _BARE])) for _ in range(_TIMES)]
    ours, bare = map(median, zip(*pairs, strict=True))
    with Program(AICODE, project.root) as app:
        listed = app.ms_until("Task r9999")
        app.watch(2)
        app.press("\t").ms_until("New task")
        keys = []
        for number in range(_TIMES):
            keys.append(app.press("j").ms_until(f"▌· r{9998 - number}"))
            app.watch(0.3)
        cpu, written = app.watch(10)
    return [
        Figure("First frame, 10,000 stored runs", ours, "ms", beside=("a bare Textual app", bare)),
        Figure("Until those runs are listed", listed, "ms"),
        Figure("Key to screen", median(keys), "ms", at_most=30),
        Figure("Idle CPU", cpu, "%", at_most=1),
        Figure("Idle output", written, "B/s", at_most=0),
    ]


def _huge_diff(project: Project) -> list[Figure]:
    def files(sign: str) -> dict[str, str]:
        code = "".join(f"value_{line} = compute(first {sign} {line}, 'text')  # a remark\n" for line in range(500))
        return {f"module_{number:02}.py": code for number in range(20)}

    def open_review() -> float:
        with Program(AICODE, project.root) as app:
            app.ms_until("verified")
            app.press("\t").ms_until("Review")
            app.watch(1)
            return app.press("v").ms_until("value_20 ")

    project.commit(files("-"))
    project.script(implement={"write": files("+")})
    project.run("-w", "quick")
    return [Figure("Opening a 20,000-line diff", median(open_review() for _ in range(5)), "ms", at_most=300)]


def _huge_transcript(project: Project) -> list[Figure]:
    async def record() -> None:
        async with open_journal() as journal:
            run, step = await record_run(journal, project, "big")
            for _ in range(200):
                await journal.append(run.id, [(step.id, Text(f"{'output ' * 7}\n" * 1000))] * 20)
            await journal.append(run.id, [(step.id, Text("The last line."))])
            await record_runs(journal, project, ["big", "new"])

    asyncio.run(record())
    with Program(AICODE, project.root) as app:
        app.ms_until("Task big")
        app.press("\t").ms_until("New task")
        app.watch(1)
        opened = app.press("j").ms_until("The last line.")
        return [
            Figure("Opening a step that streamed 200 MB", opened, "ms", at_most=1000),
            Figure("Memory with it open", app.megabytes, "MB", at_most=120),
        ]


def _long_transcript(project: Project) -> list[Figure]:
    def message(number: int) -> Text:
        prose = f"- Part {number} of it has **bold**, `code` and enough plain words to fill a line.\n" * 6
        return Text(f"## Heading {number}.\n{prose}```python\nvalue = compute({number}, 'text')\n```\n")

    async def record() -> None:
        async with open_journal() as journal:
            run, step = await record_run(journal, project, "long")
            await journal.append(run.id, [(step.id, message(number)) for number in range(10_000)])
            await record_runs(journal, project, ["long", "new"])

    asyncio.run(record())
    with Program(AICODE, project.root) as app:
        app.ms_until("Task long")
        app.press("\t").ms_until("New task")
        app.watch(1)
        opened = app.press("j").ms_until("compute(9999")
        app.press("4").watch(1)
        whole = app.press("g").ms_until("Heading 0.")
        app.press("/Heading 500").watch(3)
        letter = app.press("0.").ms_until("1 of 1 ")
        app.press("\r").watch(1)
        cpu, _ = app.watch(5)
        return [
            Figure("Opening 100,000 lines of Markdown at their end", opened, "ms", at_most=300),
            Figure("Going to their top", whole, "ms"),
            Figure("The last two letters of a search in them", letter, "ms"),
            Figure("Memory with all of them open", app.megabytes, "MB", at_most=120),
            Figure("Idle CPU with them open", cpu, "%", at_most=1),
        ]


def _latency(project: Project) -> list[Figure]:
    """The agent repeats what is written to a pipe, so the time is from its output to the terminal."""
    os.mkfifo(pipe := project.stage / "pipe")
    project.script(implement={"sh": f"echo Listening.; cat {pipe}"})
    project.start()
    times = []
    with Program(AICODE, project.root) as app, pipe.open("w", buffering=1) as agent:
        app.ms_until("Listening.")
        for number in range(21):
            app.watch(0.4 + number / 700)  # out of step with the app's polling
            app.press("")
            agent.write(f"Remark {number}.\n")
            times.append(app.ms_until(f"Remark {number}."))
    return [Figure("Agent output to screen after a pause", median(times), "ms", at_most=60)]


def _waiting(project: Project) -> list[Figure]:
    stream = "for n in $(seq 100); do echo Line $n of what the agent has to say about it.; sleep 0.1; done"
    project.script(implement={"sh": stream, "gate": "never"})
    project.start()
    with Program(AICODE, project.root) as app:
        app.ms_until("Line 40 ")
        _, streaming = app.watch(4)
        app.ms_until("Done.")
        app.watch(1)
        cpu, waiting = app.watch(5)
    return [
        Figure("Output while an agent streams 10 lines a second", streaming / 1000, "kB/s", at_most=60),
        Figure("Output while waiting on an agent", waiting / 1000, "kB/s", at_most=1),
        Figure("CPU while waiting on an agent", cpu, "%"),
    ]
