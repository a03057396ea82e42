"""A swarm's tasks as its screen lists them, with the run's own line of work last."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from aicode.engines.control.board import Dossier
from aicode.engines.reports.lines import MARKS, STATUS_TONES, Line
from aicode.engines.runs.tasks import Task
from aicode.screens.scenes.words import at_step, by_lane, cost_of, doing
from aicode.text import counted, one_line
from aicode.widgets.ink import TONES, Span, mark, width_of

RESULT = ""
"""The run's own lane."""


class Node(NamedTuple):
    name: str
    text: str
    needs: list[str]
    status: Line
    about: Sequence[str] = ()
    cost: str = ""

    @property
    def label(self) -> str:
        return self.name or ("Result" if self.needs else "Plan")

    @property
    def glyph(self) -> str:
        return "○" if self.status.tone == "info" else MARKS[self.status.tone]


def planned(tasks: Sequence[Task], mistakes: dict[str, str]) -> list[Node]:
    return [_node(task, Line("bad", "in a cycle") if task.name in mistakes else Line("info", "")) for task in tasks]


def at_work(tasks: Sequence[Task], run: Dossier) -> list[Node]:
    state, steps, nodes = run.state, by_lane(run.steps), []
    for task in tasks:
        if not (lane := state.lanes.get(task.name)):
            nodes.append(_node(task, Line("info", "")))
            continue
        node = _node(task, doing(state, task.name, own := steps.get(task.name, [])))
        text = lane.reason if lane.status in ("failed", "blocked") else node.text
        nodes.append(node._replace(text=text, about=[lane.agent, *node.about], cost=cost_of(own)))
    needed = {need for node in nodes for need in node.needs}
    status, text = Line(STATUS_TONES[state.status], state.status), state.reason or state.title
    if state.status == "running":
        live = [step for step in steps.get(RESULT, []) if step.status == "running"]
        status = at_step(live[-1], state) if live else Line("info", "")
    leaves = [node.name for node in nodes if node.name not in needed]
    return [*nodes, Node(RESULT, text, leaves, status, cost=cost_of(run.steps))]


def _node(task: Task, status: Line) -> Node:
    perspective = "" if task.perspective == "implementer" else str(task.perspective).replace("_", " ")
    return Node(task.name, one_line(task.task, 200), task.waits_for, status, [perspective] * bool(perspective))


def progress(nodes: Sequence[Node], width: int) -> list[Span]:
    """How many tasks stand each way, and a bar in the same colours."""
    tasks = [node for node in nodes if node.name != RESULT]
    counts = Counter(Line("busy", "working") if node.status.tone == "busy" else node.status for node in tasks)
    shares = sorted(
        counts.items(), key=lambda pair: (("good", "busy", "bad", "doubt", "info").index(pair[0].tone), pair)
    )
    words: list[Span] = [(counted(len(tasks), "task"), "bold")]
    words += [span for (tone, text), n in shares if text for span in (("  ", ""), mark(tone), (f"{n} {text}", ""))]
    room, done, bar = min(60, width - width_of(words) - 2), 0, list[Span]()
    for line, n in shares if room >= 8 and len(words) > 1 else []:
        cells = room * (done + n) // len(tasks) - room * done // len(tasks)
        bar.append(("─" * cells, "$frame") if line.tone == "info" else ("━" * cells, TONES[line.tone]))
        done += n
    return [*words, ("  ", ""), *bar]
