"""On a terminal, the last lines show what is under way: one for each step, redrawn in place."""

import asyncio
import os
import sys
import time
from contextlib import suppress

import click
from rich.cells import cell_len, set_cell_size

from aicode.engines.agents.interface import Text, ToolCall
from aicode.engines.reports.lines import step_line
from aicode.engines.runs.events import Asked, Ended, Entry, Said, Started
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.state import State, Step
from aicode.errors import AicodeError
from aicode.text import duration, one_line

_TICK_SECONDS = 0.25
_ERASE = "\r\x1b[J"


class Progress:
    """The cursor rests where these lines begin, so they are erased rightly even after a resize has rewrapped them."""

    def __init__(self, journal: Journal, run_id: str, hint: str) -> None:
        self._journal, self._run_id, self._hint = journal, run_id, hint
        self._state: State | None = None
        self._running: dict[int, Step] = {}
        self._doing: dict[int, str] = {}
        self._tails: dict[int, str] = {}
        self._drawn, self._asking, self._stopped = "", False, False

    async def keep_up(self) -> None:
        while sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            with suppress(AicodeError, OSError):  # no reason to stop following the run
                self._state = await self._journal.state(self._run_id)
                steps = (step for step in await self._journal.steps(self._run_id) if step.kind != "question")
                self._running = {step.id: step for step in steps if step.status == "running"}
                self._draw()
            await asyncio.sleep(_TICK_SECONDS)

    def note(self, entry: Entry) -> None:
        match entry.event:
            case Text(text):
                tail = self._tails[entry.step] = (self._tails.get(entry.step, "") + text[-400:])[-400:]
                self._doing[entry.step] = tail.rstrip().rpartition("\n")[2]
            case ToolCall(_, tool, detail):
                self._doing[entry.step], self._tails[entry.step] = f"→ {tool} {detail[:400]}", ""
            case Ended():
                self._running.pop(entry.step, None)
            case Asked():
                self._asking = True
            case Said() | Started():
                self._asking = False

    def make_room(self) -> None:
        """Call before anything else is printed. The lines come back once the caller next waits."""
        if self._drawn:
            self._show("")
            asyncio.get_running_loop().call_soon(self._draw)

    def stop(self) -> None:
        self._stopped = True
        self._show("")

    def _draw(self) -> None:
        if self._stopped or self._asking or not self._state or not _in_foreground():
            return self._show("")
        columns, rows = os.get_terminal_size(2)
        return self._show("\n".join(self._lines(self._state, (columns or 80) - 1, max(1, (rows or 24) - 4))))

    def _lines(self, state: State, width: int, room: int) -> list[str]:
        steps = sorted(self._running.values(), key=lambda step: step.lane)
        labels = [one_line(step_line(step, state).text, 120) for step in steps[:room]]
        widest, lines = max(map(cell_len, labels), default=0), [""]
        for step, label in zip(steps, labels, strict=False):
            head = f"{set_cell_size(label, widest)} {_clock(step.started):>4}"
            doing = one_line(self._doing.get(step.id, ""), 200) if step.lane or step.kind != "agent" else ""
            text = _within(f"{head}  {doing}".rstrip(), width - 2)
            lines.append(f"{_styled('●', fg='cyan')} {text[: len(head)]}{_styled(text[len(head) :], dim=True)}")
        more = f"{len(steps) - room} more steps" if len(steps) > room else ""
        about = [more, f"{state.id} {state.status}", one_line(state.reason, 200), str(state.spending or ""), self._hint]
        return [*lines, _styled(_within("  " + " · ".join(filter(None, about)), width), dim=True)]

    def _show(self, text: str) -> None:
        if text != self._drawn:
            self._drawn, rows = text, text.count("\n")
            with suppress(OSError):  # the terminal may have gone
                if _in_foreground():
                    sys.stderr.write(_ERASE + text + (f"\x1b[{rows}A\r" if rows else ""))
                    sys.stderr.flush()


def _in_foreground() -> bool:
    """A job in the background would draw over the shell's prompt."""
    try:
        return os.tcgetpgrp(2) == os.getpgrp()
    except OSError:
        return False


def _clock(since: float) -> str:
    seconds = max(0, time.time() - since)
    return f"{int(seconds)}s" if seconds < 10 else duration(seconds)


def _within(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)) + "…"


def _styled(text: str, *, fg: str | None = None, dim: bool | None = None) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=fg, dim=dim)
