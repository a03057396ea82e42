"""The runs, and the steps of one."""

import time
from typing import NamedTuple

from aicode.engines.control.board import Dossier
from aicode.engines.reports.lines import STATUS_TONES, Line, step_line
from aicode.engines.runs.state import State, Step
from aicode.text import duration, one_line
from aicode.widgets.ink import TONES, mark
from aicode.widgets.listing import Listing, Sides


class Runs(Listing[State]):
    def __init__(self) -> None:
        super().__init__(self._sides, lambda state: state.id, id="runs")
        self.border_title = "2 Runs"

    def _sides(self, state: State) -> Sides:
        tone = "info" if state.taken == "discarded" else STATUS_TONES[state.status]
        left = [mark(tone), (f"{state.id} ", "$muted"), (state.title, "$muted" if state.taken else "")]
        word = state.taken or state.status
        if self.width < 44 and word in ("verified", "running", "failed"):  # the mark says as much
            return left, []
        return left, [(word, "$muted" if state.taken else TONES[tone])]


class StepRow(NamedTuple):
    step: Step
    number: int
    line: Line
    clock: str


class Steps(Listing[StepRow]):
    """It keeps to the live step, until the user picks another."""

    def __init__(self) -> None:
        super().__init__(self._sides, lambda row: row.step.id, id="steps")
        self.border_title = "3 Steps"
        self._run_id, self._following = "", True

    def show_run(self, run: Dossier, *, stay: bool) -> None:
        """With `stay`, it does not move on to a later step for now."""
        if run.state.id != self._run_id:
            self._run_id, self._following, stay = run.state.id, True, False
        self.show([_row(run, step) for step in run.steps])
        if self._following and not stay:
            self.put_cursor(self._live_row)

    def move(self, rows: int) -> None:
        super().move(rows)
        self._following = self.cursor == self._live_row

    @property
    def _live_row(self) -> int:
        busy = [number for number, row in enumerate(self.items) if row.line.tone == "busy"]
        if busy and self.items[busy[-1]].step.name == "approve":  # the banner asks; show what is to be approved
            return max((number for number, row in enumerate(self.items) if row.number), default=busy[-1])
        return busy[-1] if busy else len(self.items) - 1

    def _sides(self, row: StepRow) -> Sides:
        step = row.step
        left = [(f"{row.number or '':>2} ", "$muted"), mark(row.line.tone), (step.name, "")]
        left += [(step.agent and f" {step.agent}", "$muted")]
        left += [(f" · {one_line(step.summary)}", "$muted")] if step.summary and self.width >= 44 else []
        return left, [(row.clock, "$muted")]


def _row(run: Dossier, step: Step) -> StepRow:
    line, clock = step_line(step, run.state), ""
    if step.ended:
        clock = duration(step.ended - step.started)
    elif line.tone == "busy" and run.state.status == "running":
        clock = "{}:{:02}".format(*divmod(max(0, int(time.time() - step.started)), 60))
    return StepRow(step, run.number_of(step) if step.is_work else 0, line, clock)
