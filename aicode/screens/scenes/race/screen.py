"""A race: its lanes while they work, then the ranking and the candidates' diffs."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.widget import Widget

from aicode.engines.checks.evidence import Evidence
from aicode.engines.control import steering
from aicode.engines.reports.lines import Line
from aicode.engines.reports.scenes import describe, lane_line, lane_tone
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.scenes import Candidate
from aicode.engines.runs.state import State, Step
from aicode.screens import obstacles, results
from aicode.screens.desk import Desk
from aicode.screens.dialogs import Confirm
from aicode.screens.scenes.lanes import LanesScreen
from aicode.screens.scenes.pane import Subject, step_list
from aicode.screens.scenes.race.matrix import Matrix
from aicode.screens.scenes.race.panes import Panes
from aicode.screens.scenes.race.rows import rows_of
from aicode.screens.scenes.words import by_lane, doing
from aicode.widgets.actions import key_of
from aicode.widgets.ink import Paragraph, content, heading, mark, paragraph
from aicode.widgets.offers import offer


class RaceScreen(LanesScreen):
    AUTO_FOCUS = "#matrix"

    def __init__(self, desk: Desk, state: State) -> None:
        super().__init__(desk, state)
        self.matrix, self.panes = Matrix(), Panes()
        self.matrix.border_title = "1 Candidates"
        self._was_ranked = False

    def compose(self) -> ComposeResult:
        yield from (self.banner, self.matrix, self.panes, self.key_bar)

    def panels(self) -> list[Widget]:
        return [self.matrix, *(self.panes.all[name] for name in self.panes.shown)]

    def hints(self) -> Mapping[str, str]:
        own = {"pick": f"Pick {self.matrix.selected}", "right": "Next", "next_tab": "Tab"}
        if self.panel is not self.matrix and self.tab == "diff":
            del own["right"]
        moves = list(super().hints().items())
        return dict(moves[:3]) | own | dict(moves)

    def objections(self) -> Mapping[str, str]:
        """These act on the result, and it would look as if they acted on the selected candidate."""
        if not self.picked or self.matrix.selected == self.picked:
            return {}
        why = f"The result is {self.picked}. Select it, or press {key_of('pick')} to pick {self.matrix.selected}."
        return dict.fromkeys(("apply", "branch", "review", "accept"), why)

    @property
    def picked(self) -> str:
        return next((name for name, lane in self.run.state.lanes.items() if lane.taken), "")

    @property
    def selected_steps(self) -> Sequence[Step]:
        return self._steps_of(self.matrix.selected)

    async def show(self, journal: Journal) -> None:
        state, standings = self.run.state, self.scene.standings
        self.matrix.show(rows_of(state, standings, by_lane(self.run.steps)))
        self.matrix.when_empty(
            f"{'Making a private copy of your files…' if state.status == 'running' else 'No lane began.'}"
        )
        if not state.lanes:
            return
        if standings and not self._was_ranked:
            self._turn_to_results(standings.candidates[0].lane, standings.why)
        self.matrix.select(self.matrix.selected or self.matrix.lanes[0])
        in_pane = self.panel is not self.matrix
        await self.panes.lay_out(self.matrix.lanes, self.matrix.selected, self.picked, self.tab)
        if in_pane and self.panel is not (pane := self.panes.all[self.matrix.selected]):
            self.go_to(pane)
        for number, name in enumerate(self.panes.shown, 2):
            subject = self._subject(name, number)
            await self.panes.all[name].show(journal, subject, self.latest, with_tabs=name == self.matrix.selected)

    def _turn_to_results(self, best: str, why: str) -> None:
        self._was_ranked, self.matrix.border_subtitle = True, content([(f"{best} leads, as {why}", "$foreground")])
        if not self.pinned and self.panel is self.matrix:
            self.tab = "diff"
            self.matrix.select(self.picked or best)

    def _candidate(self, name: str) -> Candidate | None:
        return (
            next((it for it in self.scene.standings.candidates if it.lane == name), None)
            if self.scene.standings
            else None
        )

    def _steps_of(self, name: str) -> list[Step]:
        """What the run does after the race, it does to the candidate that was picked."""
        lanes = (name, "") if name == self.picked else (name,)
        return [step for step in self.run.steps if step.lane in lanes]

    def _subject(self, name: str, number: int) -> Subject:
        run, steps, candidate = self.run, self._steps_of(name), self._candidate(name)
        lane, now = run.state.lanes[name], doing(run.state, name, steps)
        title = [(f"{number} " * (number <= 4), ""), mark(now.tone), (f"{name} {lane.agent}", "")]
        title += [(" ★ picked" * lane.taken, "$good")]
        if lane.taken and run.state.changed_files:
            return Subject(name, title, steps, run.versions[0], lambda: results.summary(run), run)
        reviewed = replace(run, evidence=Evidence(review=candidate.review if candidate else None))
        return Subject(name, title, steps, self.version_of(name), lambda: self._summary(name), reviewed)

    def _summary(self, name: str) -> list[Paragraph]:
        state, it = self.run.state, self._candidate(name)
        lines = [Line(lane_tone(state.lanes[name], state), describe(it)) if it else lane_line(name, state)]
        lines += [Line("info", str(finding)) for finding in it.review.findings] if it and it.review else []
        answer = [Paragraph(), heading("Answer"), Paragraph(it.answer)] if it and it.answer else []
        return [*map(paragraph, lines), *answer, Paragraph(), *step_list(self._steps_of(name), state)]

    def on_descendant_focus(self) -> None:
        self.matrix.select(
            next((name for name, pane in self.panes.all.items() if pane is self.panel), self.matrix.selected)
        )
        self.stir()

    def on_matrix_moved(self) -> None:
        self.stir()

    def on_matrix_scrolled(self, event: Matrix.Scrolled) -> None:
        for name in self.panes.shown:
            self.panes.all[name].scroll_by(event.rows)

    @offer("right")
    def next_candidate(self, step: int = 1) -> None:
        if (lanes := self.matrix.lanes) and self.matrix.selected:
            self.matrix.select(lanes[(lanes.index(self.matrix.selected) + step) % len(lanes)])

    @offer("left")
    def previous_candidate(self) -> None:
        self.next_candidate(-1)

    @offer("enter")
    def go_in(self) -> None:
        if self.matrix.selected in self.panes.shown:
            self.go_to(self.panes.all[self.matrix.selected])

    def _cannot_pick(self) -> str:
        name = self.matrix.selected
        if reason := obstacles.rewind(self.run):
            return reason
        if name and name == self.picked:
            return f"Candidate {name} is the result already."
        version = self.version_of(name)
        return "This candidate changed nothing." if version.old == version.new else ""

    @offer("pick", unless=_cannot_pick)
    async def pick(self) -> None:
        state, name, picked = self.run.state, self.matrix.selected, self.picked
        if picked and state.head != state.lanes[picked].head:
            text = [Paragraph(f"What was done to {picked} after the race will not be in the result. No step is lost.")]
            if not await Confirm(f"Pick {name} instead?", text, "Pick").ask(self):
                return
        await steering.pick(await self.desk.journal(), self.desk.checkout, state.id, name)
        self.tell(f"Picked {name} ({state.lanes[name].agent}). It is being checked.")
