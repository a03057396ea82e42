"""The steps of the selected run."""

from typing import NamedTuple

from aicode.engines.control.board import Dossier
from aicode.engines.reports.lines import Line, step_line
from aicode.engines.runs.state import Step
from aicode.screens.workflow.progress import clock, cost, role_name
from aicode.text import one_line
from aicode.widgets.ink import content, mark
from aicode.widgets.listing import Listing, Sides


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
        self._run_id, self._following, self._total = "", True, ""

    def show_run(self, run: Dossier, *, stay: bool, for_prompt: bool) -> None:
        """With `stay`, it does not move on to a later step for now. `for_prompt`, it keeps to a step that has one."""
        if run.state.id != self._run_id:
            self._run_id, self._following, stay = run.state.id, True, False
        self.show([_row(run, step) for step in run.steps])
        if self._following and not stay:
            prompted = [at for at, row in enumerate(self.items[: self._live_row + 1]) if row.step.kind == "agent"]
            self.put_cursor(prompted[-1] if for_prompt and prompted else self._live_row)
        self._show_total(" · ".join(filter(None, [clock(run.steps, run.state), cost(run.steps)])))

    def show_none(self) -> None:
        self._run_id = ""
        self.show([])
        self.when_empty("A run's steps show here.")
        self._show_total("")

    def _show_total(self, total: str) -> None:
        if total != self._total:
            self._total, self.border_subtitle = total, content([(total, "")])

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
        step, is_wide = row.step, self.width >= 44
        tone = "doubt" if step.kind == "question" and row.line.tone == "busy" else row.line.tone
        left = [(f"{row.number or '':>2} ", "$muted"), mark(tone), (step.lane and f"[{step.lane}] ", "$busy")]
        left += [(role_name(step.role) or step.name, ""), (step.agent and f" {step.agent}", "$muted")]
        left += [(f" · {one_line(step.summary)}", "$muted")] if step.summary and is_wide else []
        spent = cost([step]) if is_wide else ""
        return left, [(f"{spent} {row.clock:>4}" if spent else row.clock, "$muted")]


def _row(run: Dossier, step: Step) -> StepRow:
    number = run.number_of(step) if step.is_work else 0
    return StepRow(step, number, step_line(step, run.state), clock([step], run.state, ticking=True))
