"""Prints a run as it goes, on stderr, and its result, on stdout."""

import asyncio
import json
import signal
import sys
import termios
from collections import Counter
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Any

import msgspec

from aicode.app.cli.common import can_ask, echo, echo_json, echo_line
from aicode.engines.agents.interface import Command, Notice, Refused, Text, ToolCall, ToolResult
from aicode.engines.control.watching import follow, look
from aicode.engines.reports import export
from aicode.engines.reports.lines import Line, ended_line, evidence_lines, headline, next_moves, step_label, step_line
from aicode.engines.reports.scenes import scene_lines, scene_of
from aicode.engines.runs.events import Asked, Ended, Entry, Prompt, Said, Say, Started, Told
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.locks import attending
from aicode.text import counted, listed, one_line, visible

_READ_BY_AICODE = ("review", "turn", "route")
_LINES_A_STEP = 60
_LONGEST_LINE = 2000
_LONGEST_VERBOSE_LINE = 1 << 20


class Printer:
    def __init__(self, run_id: str, *, verbose: bool, err: bool = True, prompts: bool = False) -> None:
        self._run_id, self._verbose, self._err, self._prompts = run_id, verbose, err, prompts
        self._started: dict[int, Started] = {}
        self._quiet: set[int] = set()
        self._partial: dict[int, str] = {}
        self._lines: Counter[int] = Counter()
        self.before_printing: Callable[[], None] = lambda: None

    def show(self, entry: Entry) -> None:
        step, event = entry.step, entry.event
        if isinstance(event, Text):
            if step not in self._quiet:
                *lines, rest = (self._partial.get(step, "") + event.text).split("\n")
                if self._verbose and len(rest) > _LONGEST_VERBOSE_LINE:
                    lines, rest = [*lines, rest], ""
                self._partial[step] = rest[: None if self._verbose else _LONGEST_LINE]
                self._body(step, lines)
            return
        self._end_line(step)
        match event:
            case Started(name, _, kind, lane):
                self._started[step] = event
                if not self._verbose and (kind != "agent" or lane or name in _READ_BY_AICODE):
                    self._quiet.add(step)  # its end says what matters
                if kind != "question" and (kind == "agent" or not lane):
                    self._line(Line("busy", step_label(event)), bold=True)
            case Ended(kind=kind) if kind != "question":
                tone, text = ended_line(event)
                whose = f"{step_label(self._started[step])}: " if self._lane(step) else ""
                self._line(Line(tone, whose + text), indent="  ")
            case Told(sender, receiver, text):
                self._echo(f"  {sender} → {receiver}", fg="cyan")
                self._body(step, text.splitlines())
            case ToolCall(_, tool, detail):
                self._body(step, [f"→ {tool} {one_line(detail, 160)}"])
            case ToolResult(_, ok, output) if self._verbose or not ok:
                self._body(step, output.splitlines() if self._verbose else [f"  failed: {one_line(output, 160)}"])
            case Refused(command):
                self._line(Line("doubt", f"Not allowed: {visible(command)}"), indent="  ")
            case Notice(text) if step:
                self._body(step, text.splitlines())
            case Notice(text):
                self._line(Line("info", text))
            case Asked(text):
                self._line(Line("doubt", visible(text)), bold=True)
            case Said(text):
                self._line(Line("info", f"You said: {one_line(text, 200)}"))
            case Command(text) if self._verbose:
                self._body(step, [f"$ {text}"])
            case Prompt(text) if self._prompts:
                self._body(step, [f"> {line}" for line in text.splitlines()])

    def finish(self) -> None:
        for step in list(self._partial):
            self._end_line(step)

    def _line(self, line: Line, **style: Any) -> None:
        self.before_printing()
        echo_line(line, err=self._err, **style)

    def _echo(self, text: str, **style: Any) -> None:
        self.before_printing()
        echo(text, err=self._err, **style)

    def _lane(self, step: int) -> str:
        """Lanes print among one another, so each line says whose it is."""
        return f"[{started.lane}] " if (started := self._started.get(step)) and started.lane else ""

    def _end_line(self, step: int) -> None:
        self._body(step, [rest] if (rest := self._partial.pop(step, "")) else [])

    def _body(self, step: int, lines: list[str]) -> None:
        room = len(lines) if self._verbose or not step else max(0, _LINES_A_STEP - self._lines[step])
        shown = lines if self._verbose else [line[:_LONGEST_LINE] for line in lines[:room]]
        if len(lines) > room and self._lines[step] <= _LINES_A_STEP:
            shown.append(f"… the rest is in `aicode show {self._run_id} --transcript`")
        self._lines[step] += len(lines)
        if shown:
            self._echo("\n".join(f"    {self._lane(step)}{line}" for line in shown), dim=True)


async def follow_to_end(journal: Journal, run_id: str, after: int, *, verbose: bool, owns: bool) -> None:
    """Ctrl-C cancels a run that this command `owns`, and only stops watching any other."""
    from aicode.app.cli.progress import Progress

    loop, printer = asyncio.get_running_loop(), Printer(run_id, verbose=verbose)
    async with AsyncExitStack() as watching:
        errands = await watching.enter_async_context(asyncio.TaskGroup())
        progress = Progress(journal, run_id, "Ctrl-C cancels it" if owns else "Ctrl-C leaves it going")
        printer.before_printing = progress.make_room
        watching.callback(errands.create_task(progress.keep_up()).cancel)
        watching.callback(progress.stop)
        if can_ask():
            watching.enter_context(attending(run_id))

        def interrupted() -> None:
            from aicode.engines.control.steering import cancel

            loop.remove_signal_handler(signal.SIGINT)
            progress.stop()
            echo("Cancelling. The work so far is kept.", err=True)
            errands.create_task(cancel(journal, run_id))

        def typed() -> None:
            if not (answer := sys.stdin.readline()) or answer.strip():
                loop.remove_reader(0)
            if answer.strip():
                errands.create_task(journal.post(run_id, Say(answer.strip())))

        if owns:
            loop.add_signal_handler(signal.SIGINT, interrupted)
            try:
                await asyncio.sleep(0)
            except asyncio.CancelledError:  # how asyncio passes on a Ctrl-C from just before
                interrupted()
        async for entry in follow(journal, run_id, after):
            progress.note(entry)
            printer.show(entry)
            if isinstance(entry.event, Asked) and can_ask():
                echo("  Answer (yes or no): " if entry.event.yes_or_no else "  Answer: ", err=True, nl=False)
                termios.tcflush(0, termios.TCIFLUSH)
                loop.add_reader(0, typed)
            elif isinstance(entry.event, Asked):
                echo(f"  To answer: aicode say {run_id} TEXT", err=True)
            elif isinstance(entry.event, Said):
                loop.remove_reader(0)
    printer.finish()
    echo(err=True)


async def print_transcript(journal: Journal, run_id: str, step: int | None, *, as_json: bool) -> None:
    """A page at a time, in JSON too, since it may be larger than memory."""
    printer, after = Printer(run_id, verbose=True, err=False, prompts=True), 0
    if as_json:
        echo("[", nl=False)
    while entries := await journal.events(run_id, after, step):
        for entry in entries:
            if as_json:
                echo(f"{',' if after else ''}\n  {json.dumps(msgspec.to_builtins(entry))}", nl=False)
            else:
                printer.show(entry)
            after = entry.id
    printer.finish()
    if as_json:
        echo("\n]")


async def print_result(journal: Journal, run_id: str, *, as_json: bool, with_steps: bool = False) -> int:
    """Returns the exit code that the run's status calls for."""
    sighting = await look(journal, run_id)
    state = sighting.state
    if as_json:
        echo_json(await export.as_json(journal, state, sighting.pid, with_evidence=True))
        return state.exit_code
    evidence, status = await journal.evidence(run_id), headline(state)
    echo_line(Line(status.tone, f"{run_id} {status.text}"), bold=True)
    if with_steps:
        echo(f"  {state.title}\n")
        number = 0
        for step in await journal.steps(run_id):
            number += step.is_work
            echo_line(step_line(step, state), indent=f"{number:>3} " if step.is_work else "    ")
        echo()
    if state.question:
        echo_line(Line("doubt", state.question.text), indent="  ")
    if evidence and evidence.answer:
        echo(f"\n{evidence.answer}\n")
    for line in scene_lines(state, await scene_of(journal, state)):
        echo_line(line, indent="  ")
    if state.changed_files:
        changed = f"{counted(len(state.changed_files), 'file')} changed: {listed(state.changed_files, 8)}"
        echo_line(Line("info", changed), indent="  ")
    for line in evidence_lines(state, evidence):
        echo_line(line, indent="  ")
    if state.refused and not state.taken:
        echo(f"\nTo allow what was refused, and go on: aicode resume {run_id} --allow", dim=True)
    if moves := next_moves(state, evidence):
        echo(
            "\nNext: " + "  ·  ".join(f"aicode {move} {run_id}{' TEXT' * (move == 'say')}" for move in moves), dim=True
        )
    return state.exit_code
