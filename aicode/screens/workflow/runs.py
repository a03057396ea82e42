"""The project's runs, with those that need the user first, and a box to filter them."""

from textual.app import ComposeResult
from textual.containers import Vertical

from aicode.engines.control.board import Board, needs_user
from aicode.engines.reports.lines import STATUS_TONES
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import LIVE, State
from aicode.screens.dialogs import Answer
from aicode.screens.reading import copy
from aicode.screens.run_view import no_run
from aicode.screens.view import View
from aicode.widgets.actions import key_of
from aicode.widgets.ink import TONES, Span, content, mark
from aicode.widgets.listing import Listing, Sides
from aicode.widgets.offers import offer


class Runs(Listing[State]):
    def __init__(self) -> None:
        super().__init__(self._sides, lambda state: state.id, id="runs")

    def _sides(self, state: State) -> Sides:
        tone = "info" if state.taken == "discarded" else STATUS_TONES[state.status]
        word: str = state.taken or state.status
        if word == "waiting" and needs_user(state):
            word = "asks you" if state.question else "paused"
        kind = [(f"{state.strategy} ", "$busy")] if state.strategy != "workflow" else []
        left = [mark(tone), (f"{state.id} ", "$muted"), *kind, (state.title, "$muted" if state.taken else "")]
        if self.width < 44 and word in ("verified", "running", "failed"):  # the mark says as much
            return left, []
        return left, [(word, "$muted" if state.taken else f"{'bold ' * needs_user(state)}{TONES[tone]}")]


class RunsPanel(Vertical):
    def __init__(self, view: View, board: Board) -> None:
        super().__init__(id="runs-panel", classes="panel")
        self._view, self._board, self.list = view, board, Runs()
        self.box: Answer | None = None
        """There while the runs are filtered."""
        self._words: list[str] = []
        self._tally: list[Span] = []
        self.border_title = "2 Runs"

    def compose(self) -> ComposeResult:
        yield self.list

    async def reload(self, journal: Journal) -> None:
        board, runs, words = self._board, self.list, self.box.text.lower().split() if self.box else []
        if not words and runs.cursor + runs.size.height >= len(runs.items):
            board.want_more()
        await board.refresh(journal)
        runs.show(await board.matching(journal, words))
        if words and words != self._words:
            runs.put_cursor(0)
        self._words = words
        runs.when_empty(
            f"No run matches. {key_of('back')} shows them all." if words else "No runs here yet. Each task becomes one."
        )
        needing = sum(map(needs_user, board.pressing))
        going = sum(state.status in LIVE and not needs_user(state) for state in board.pressing)
        counts = [(needing, "for you", "bold $doubt"), (going, "going", "$busy")]
        tally = [span for count, what, style in counts if count for span in ((" · ", ""), (f"{count} {what}", style))]
        if tally != self._tally:
            self._tally, self.border_subtitle = tally, content(tally[1:])

    def select(self, run_id: str) -> bool:
        return self.list.select(run_id)

    def on_text_area_changed(self) -> None:
        self._view.stir()

    @offer("search")
    def filter(self) -> None:
        if not self.box:
            self.box = Answer(placeholder="Words, an id or a status", id="filter", filters=True)
            self.mount(self.box)
        self._view.set_focus(self.box)

    @offer("copy", unless=lambda panel: "" if panel.list.current else no_run())
    async def copy_id(self) -> None:
        assert self.list.current
        await copy(self._view, self.list.current.id)

    def show_all(self) -> None:
        if self.box:
            if self.box.has_focus:
                self._view.set_focus(self.list)
            self.box.remove()
            self.box = None
