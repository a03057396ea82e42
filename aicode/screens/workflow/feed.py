"""Brings one step's events from the journal to a transcript, skipping to their end when there are too many."""

from aicode.engines.agents.interface import Command, Notice, Refused, Text, ToolCall, ToolResult
from aicode.engines.reports.lines import Line, ended_line
from aicode.engines.runs.events import Asked, Ended, Entry, Event, Prompt, Said, Started, Told
from aicode.engines.runs.journal import Journal
from aicode.text import clip, visible
from aicode.widgets.ink import Paragraph, paragraph
from aicode.widgets.script import Piece, Script
from aicode.widgets.transcript import Transcript

_TAIL, _LONG_TAIL = 500_000, 8_000_000
"""In characters: what a step opens with, and what its reader can go back through."""
_BATCH = 8


class Feed:
    def __init__(self, transcript: Transcript, run_id: str, step_id: int) -> None:
        self.key = run_id, step_id
        self._transcript = transcript
        self._after: int | None = None
        self._skipped = 0
        """The last event of those that were left out, while they may still be fetched."""
        self._is_agent = True
        self._prompts: dict[int, str] = {}
        self._earlier = paragraph(Line("info", f"Earlier output is in `aicode show {run_id} --transcript`."), "$muted")

    async def pull(self, journal: Journal) -> None:
        if self._skipped and self._transcript.wants_earlier:
            await self._go_back(journal)
        (run_id, step_id), after = self.key, self._after or 0
        entries = await journal.events(run_id, after, step_id, _BATCH)
        self._note(entries)
        cut = False
        if len(entries) == _BATCH:
            start = await journal.tail(run_id, _TAIL, step_id)
            if (cut := start > entries[-1].id) and self._after is not None and not self._transcript.following:
                return  # skipping ahead would take the page from under its reader
            entries = await journal.events(run_id, start if cut else after, step_id, 20_000)
            self._skipped = start if cut else self._skipped
            self._note(entries)
        if cut or self._after is None or (entries and not after):
            self._transcript.begin(self._earlier, cut=cut, markdown=self._is_agent)
        self._after = entries[-1].id if entries else after
        self._transcript.write(piece for entry in entries for piece in pieces_of(entry.event))

    async def _go_back(self, journal: Journal) -> None:
        (run_id, step_id), last, self._skipped = self.key, self._skipped, 0
        start = after = await journal.tail(run_id, _LONG_TAIL, step_id)
        earlier = Script(markdown=self._is_agent)
        earlier.write([self._earlier] * bool(start))
        while after < last and (entries := await journal.events(run_id, after, step_id, 100)):
            earlier.write(piece for entry in entries if entry.id <= last for piece in pieces_of(entry.event))
            after = entries[-1].id
        self._transcript.prepend(earlier)

    @property
    def prompts(self) -> list[str]:
        """What the step was given: more than one if it was interrupted, or asked again."""
        return list(self._prompts.values())

    def _note(self, entries: list[Entry]) -> None:
        if entries and isinstance(first := entries[0].event, Started):
            self._is_agent = first.kind == "agent"
        self._prompts |= {entry.id: entry.event.text for entry in entries if isinstance(entry.event, Prompt)}


def pieces_of(event: Event) -> list[Piece]:
    match event:
        case Text(text):
            return [text]
        case Command(text):
            return [Paragraph(clip(text, 300), "$muted", ("$ ", "$muted"))]
        case Started() | ToolCall() | ToolResult():
            return [event]
        case Told(sender, receiver, text):
            return [Paragraph(), Paragraph(f"{sender} → {receiver}", "bold $busy"), f"{text.rstrip()}\n", Paragraph()]
        case Said(text):
            return [Paragraph(text, "", ("» You: ", "bold $focus"))]
        case Notice(text):
            return [paragraph(Line("info", text))]
        case Refused(command):
            return [paragraph(Line("doubt", f"Not allowed: {visible(command)}"))]
        case Asked(text):
            return [paragraph(Line("doubt", visible(text)), "bold")]
        case Ended():
            return [paragraph(ended_line(event))]
    return []
