"""A view with one run in hand, and the base of what acts on that run.

The first frame needs this, so it imports the engines only once there is a run.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from aicode.screens.view import View
from aicode.text import one_line
from aicode.widgets.actions import key_of
from aicode.widgets.ink import TONES, Span, mark

if TYPE_CHECKING:
    from aicode.engines.control.board import Dossier
    from aicode.engines.runs.state import Step


def no_run() -> str:
    return f"There is no run yet. Press {key_of('task')} and write a task."


class RunView(View):
    @property
    def run(self) -> Dossier | None:
        raise NotImplementedError

    @property
    def step(self) -> Step | None:
        """The one that is selected."""
        raise NotImplementedError

    @property
    def marked(self) -> list[str]:
        """The files to apply. An empty list stands for all."""
        return []

    def run_hints(self) -> dict[str, str]:
        """The keys worth offering for the run as it stands."""
        from aicode.engines.reports.lines import next_moves
        from aicode.engines.runs.state import LIVE

        if not (run := self.run):
            return {}
        say = "Answer" if run.state.question else "Steer" if run.state.status in LIVE else "Follow up"
        moves = next_moves(run.state, run.evidence)
        hints = dict.fromkeys([*moves, "allow", "say", "interrupt", "apply", "undo", "discard", "branch", "shell"], "")
        return hints | {"say": say}


class RunActions:
    def __init__(self, view: RunView) -> None:
        self.view, self.desk = view, view.desk

    @property
    def run(self) -> Dossier:
        """Read it before the first `await`: the selection may move on."""
        assert self.view.run
        return self.view.run


def because(obstacle: Callable[[Dossier], str]) -> Callable[[RunActions], str]:
    return lambda actions: obstacle(actions.view.run) if actions.view.run else no_run()


def banner(run: Dossier) -> list[Span]:
    """The run's id and status, on one line."""
    from aicode.engines.reports.lines import headline

    tone, text = headline(run.state)
    status, colon, reason = text.partition(": ")
    return [
        mark(tone),
        (f"{run.state.id} ", "bold"),
        (status, f"bold {TONES[tone]}"),
        (colon + one_line(reason, 400), ""),
    ]
