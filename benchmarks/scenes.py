"""The screens of a race, a swarm and a team, timed in a terminal: keys while agents stream, and idling."""

import json
from collections.abc import Callable
from statistics import median, quantiles

from benchmarks.common import Figure, scratch_project
from benchmarks.first_frame import Program
from tests.app.acts import task
from tests.support.project import AICODE, Project

_AGENTS, _PRESSES = 16, 48
_TALK = "for n in range(9999): print(f'Line {n} of **what** it has to say.', flush=True); time.sleep(0.1)"
_STREAM = {"sh": f'exec python -SE -c "import time\n{_TALK}"'}
"""Ten lines a second each."""


def measure() -> list[Figure]:
    figures = []
    for part in (_race, _swarm, _team):
        with scratch_project() as project:
            project.commit({"a.py": "pass\n"})
            agents = {name: project.agent(name) | {"max_concurrent": _AGENTS} for name in ("writer", "reviewer")}
            project.configure(agents=agents, checks=[{"run": "true"}])
            figures += part(project)
    return figures


def _race(project: Project) -> list[Figure]:
    project.script(implement=_STREAM)
    project.json("race", "go", "--yes", "--detach", "--agents", "writer", "--times", str(_AGENTS), code=0)
    return _time(
        project, "Race of 16", "Candidates", lambda n: ("l", f"▌{'abcdefghijklmnop'[(n + 1) % _AGENTS]} writer")
    )


def _swarm(project: Project) -> list[Figure]:
    tasks = [task(f"t{n:03}", f"Part {n}", *[f"t{n % _AGENTS:03}"] * (n >= _AGENTS)) for n in range(200)]
    project.script(plan={"say": json.dumps({"tasks": tasks})}, implement=_STREAM)
    project.json("swarm", "go", "--yes", "--detach", "--agents", "writer", "--workers", str(_AGENTS), code=0)
    # Down the list, and so until the pane beside it has turned to that task.
    order = [number for first in range(_AGENTS) for number in range(first, 200, _AGENTS)]
    return _time(project, "Swarm of 200, 16 at work", "2 t000", lambda n: ("j", f"2 t{order[n + 1]:03}"))


def _team(project: Project) -> list[Figure]:
    project.script(turn=_STREAM)
    project.json("team", "go", "--yes", "--detach", "--agent", "writer", code=0)
    return _time(project, "Team", "1 Chat", lambda n: ("z", "z" * (n + 1)), agents=1)


def _time(
    project: Project, name: str, opened: str, press: Callable[[int], tuple[str, str]], agents: int = _AGENTS
) -> list[Figure]:
    """`press` gives each key, and the text that it brings up."""
    project.wait_until(lambda _: len([call for call in project.calls() if call["step"] != "plan"]) == agents)
    with Program(AICODE, project.root) as app:
        app.ms_until("running")
        app.press("\t").ms_until("Steer")
        app.press("V").ms_until(opened)
        cpu, _ = app.watch(3)
        times = []
        for number in range(_PRESSES):
            keys, text = press(number)
            times.append(app.press(keys).ms_until(text))
            app.watch(0.11)
        project.aicode("cancel", "last", code=None)
        app.ms_until("cancelled")
        app.watch(2)
        _, written = app.watch(4)
    return [
        Figure(f"{name}: key to screen, median", median(times), "ms", at_most=50),
        Figure(f"{name}: key to screen, 90th percentile", quantiles(times, n=10)[-1], "ms"),
        Figure(f"{name}: CPU while streaming", cpu, "%"),
        Figure(f"{name}: idle output", written, "B/s", at_most=0),
    ]
