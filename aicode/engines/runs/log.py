"""Writes a run's events: at once after a pause, in batches during a flood, and never far behind."""

import asyncio

from aicode.engines.agents.interface import Notice, Text
from aicode.engines.processes.waiting import to_the_end
from aicode.engines.runs import logfile
from aicode.engines.runs.audit import CommandWatch, Deed
from aicode.engines.runs.events import Ended, Event
from aicode.engines.runs.journal import Journal

_PAUSE_SECONDS = 0.03
_MOST_EVENTS = 200
_MOST_TEXT = 1 << 20
_LONGEST_TEXT = 1 << 16


class Log:
    def __init__(self, journal: Journal, run: str) -> None:
        self._journal, self._run = journal, run
        self._pending: list[tuple[int, Event]] = []
        self._held: dict[int, str] = {}
        self._size = 0
        self._commands = CommandWatch(run)
        self._deeds: list[Deed] = []
        self._stirred = asyncio.Event()
        self._writing = asyncio.Lock()

    async def emit(self, step: int, event: Event) -> None:
        self._deeds += self._commands.spot(step, event)
        held = "" if isinstance(event, Notice) else self._held.pop(step, "")  # stderr may land in the middle of a word
        if isinstance(event, Text):
            text, self._held[step] = self._journal.secrets.split(held + event.text)
            self._add_text(step, text)
        else:
            self._add_text(step, held)
            self._pending.append((step, event))
        self._stirred.set()
        if self._size > _MOST_TEXT or len(self._pending) > _MOST_EVENTS:
            await self.flush()

    async def flush(self) -> None:
        await to_the_end(self._write())

    async def keep_writing(self) -> None:
        while await self._stirred.wait():
            self._stirred.clear()
            await self.flush()
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _write(self) -> None:
        async with self._writing:
            events, self._pending, self._size = self._pending, [], 0
            if events:
                await self._journal.append(self._run, events)
            deeds, self._deeds = self._deeds, []
            await self._journal.audit(deeds)
            for step, event in events:
                self._to_file(step, event)

    def _to_file(self, step: int, event: Event) -> None:
        hide = self._journal.discreet
        if isinstance(event, Ended):
            about = {"name": hide(event.name), "kind": event.kind, "seconds": round(event.seconds, 3)}
            level = "info" if event.ok else "warning"
            logfile.write(f"step.{event.status}", level, run=self._run, step=step, **about, detail=hide(event.summary))
        elif isinstance(event, Notice) and not step:
            logfile.write("run.notice", run=self._run, detail=hide(event.text))

    def _add_text(self, step: int, text: str) -> None:
        self._size += len(text)
        match self._pending[-1:]:
            case [(owner, Text(earlier))] if owner == step:
                self._pending.pop()
                text = earlier + text
        self._pending += [(step, Text(text[at : at + _LONGEST_TEXT])) for at in range(0, len(text), _LONGEST_TEXT)]
