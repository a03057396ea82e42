"""Rings the bell, and has the terminal post a notification, when a run ends or needs an answer."""

import os
import time
from collections.abc import Hashable, Iterable, Mapping

from textual.widget import Widget

from aicode.engines.reports.lines import headline
from aicode.engines.runs.locks import RunLock
from aicode.engines.runs.state import LIVE, State
from aicode.text import one_line


class Herald:
    def __init__(self, home: Widget) -> None:
        self._home, self._since = home, time.time()
        self._seen: dict[str, Hashable] = {}
        self._states: Iterable[State] | None = None

    def look(self, states: Iterable[State]) -> None:
        """What was so before the app opened is no news."""
        if states is self._states:
            return
        is_first, self._states = self._states is None, states
        for state in states:
            moment, is_old = _moment(state), max(state.ended or 0, state.created) < self._since
            may_be_news = state.id in self._seen or not (is_first or (is_old and not state.question))
            if moment and may_be_news and moment != self._seen.get(state.id):
                self._announce(state)
            if moment or not state.trial:  # a check for `branch` ends where it began
                self._seen[state.id] = moment

    def _announce(self, state: State) -> None:
        app = self._home.app
        what = f"asks: {state.question.text}" if state.question else headline(state).text
        text = f"Run {state.id} {one_line(what, 100)} · {one_line(state.title, 60)}"
        if driver := app._driver:  # Textual has no public way to send a sequence of one's own
            driver.write(notification(text, os.environ))
        app.bell()
        shown = getattr(app.screen, "run", None)
        if not shown or shown.state.id != state.id:
            app.notify(text, severity="warning" if state.question else "information", timeout=8, markup=False)


def _moment(state: State) -> Hashable:
    """What there is to tell, if anything. Whoever stops a run knows that they did."""
    if state.question:
        return state.question.text, state.handled
    if state.status in (*LIVE, "cancelled") or (state.status == "interrupted" and RunLock.holder(state.id) is not None):
        return None
    return state.turn.number, state.ended


def notification(text: str, environment: Mapping[str, str]) -> str:
    """One sequence only, since a terminal that knows both would show two."""
    text = one_line(text, 200).replace(";", ",")
    takes_777 = environment.get("TERM", "").startswith(("rxvt", "foot")) or any(
        name in environment for name in ("VTE_VERSION", "KONSOLE_VERSION")
    )
    sequence = f"\x1b]777;notify;aicode;{text}\x07" if takes_777 else f"\x1b]9;aicode: {text}\x07"
    if "TMUX" in environment or environment.get("TERM", "").startswith("tmux"):  # the latter, beyond an ssh
        return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"
    return sequence
