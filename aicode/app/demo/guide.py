"""The lines at the top of each of the demo's screens: that it is scripted, what is going on, and what to press."""

from textual.content import Content
from textual.widgets import Static

from aicode.app.demo.part import Part
from aicode.app.demo.parts import PARTS
from aicode.engines.control.board import Dossier
from aicode.engines.runs.state import LIVE
from aicode.screens.view import View
from aicode.widgets.ink import Span, content
from aicode.widgets.text_box import TextBox

_ELSEWHERE = "This is a sample repository, so try anything."
_OWN_TASK = "The scripts know only the demo's own tasks. Any other needs a real agent."


class Guide(Static):
    DEFAULT_CSS = "Guide { dock: top; height: 3; padding: 0 1; background: $panel; }"

    def __init__(self, view: View) -> None:
        super().__init__()
        self._view, self._shown = view, Content()

    def on_mount(self) -> None:
        self._follow()
        self.set_interval(0.2, self._follow)

    def _follow(self) -> None:
        if not self._view.is_active:
            return
        run: Dossier | None = getattr(self._view, "run", None)
        is_loading = bool(getattr(self._view, "wanted", ""))
        run = None if is_loading else run
        part = next((part for part in PARTS if run and run.state.title == part.task), None)
        said = caption(part, run) if part and run else _OWN_TASK if run else _ELSEWHERE * (not is_loading)
        label = [(" DEMO ", "bold reverse $doubt"), (" Scripted agents, real checks. ", "$doubt"), (said, "")]
        moves = [] if is_loading else self._moves(run)
        if (text := Content("\n").join([content(label), content(moves)])) != self._shown:
            self._shown = text
            self.update(text, layout=False)

    def _moves(self, run: Dossier | None) -> list[Span]:
        is_live = bool(run and run.state.status in LIVE)
        wanted = {} if is_live else {"review": "see the diff", "apply": "apply it to the sample"}
        onward = "next part" if run and not is_live else "other parts"
        wanted["back"] = onward if len(self.app.screen_stack) == 2 else "go back"
        if isinstance(self._view.focused, TextBox):
            wanted = {"back": "leave the box"}
        offers = self._view.offers()
        usable = (name for name in wanted if name in offers and not offers[name].why_not())
        keys = {key: wanted[name] for name in usable if (key := self._view.key_for(name))}
        return [span for key, does in keys.items() for span in ((key, "bold $focus"), (f" {does}   ", ""))]


def caption(part: Part, run: Dossier) -> str:
    if run.state.turn.kind != "task":
        return _OWN_TASK if run.state.turn.kind == "follow-up" else _ELSEWHERE
    if run.state.status not in LIVE:
        return part.ending if run.state.status == "verified" else "This run has left the script."
    return next((part.captions[step.name] for step in reversed(run.steps) if step.name in part.captions), part.opening)
