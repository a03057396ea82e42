"""Brings one step's events from the journal to a transcript, skipping to their end when there are too many."""

from aicode.engines.agents.interface import Command, Notice, Refused, Text, ToolCall, ToolResult
from aicode.engines.reports.lines import Line, ended_line
from aicode.engines.runs.events import Asked, Ended, Entry, Event, Prompt, Started
from aicode.engines.runs.journal import Journal
from aicode.text import clip, counted, one_line, visible
from aicode.widgets.ink import Paragraph, paragraph
from aicode.widgets.transcript import Transcript

_TAIL = 500_000
"""In characters."""
_BATCH = 8
_RESULT_LINES = 6


class Feed:
    def __init__(self, transcript: Transcript, run_id: str, step_id: int) -> None:
        self.key = run_id, step_id
        self._transcript = transcript
        self._after: int | None = None
        self._prompts: dict[int, str] = {}
        self._earlier = paragraph(Line("info", f"Earlier output is in `aicode show {run_id} --transcript`."), "$muted")

    async def pull(self, journal: Journal) -> None:
        (run_id, step_id), after = self.key, self._after or 0
        entries = await journal.events(run_id, after, step_id, _BATCH)
        self._keep_prompts(entries)
        cut = False
        if len(entries) == _BATCH:
            start = await journal.tail(run_id, _TAIL, step_id)
            if (cut := start > entries[-1].id) and self._after is not None and not self._transcript.following:
                return  # skipping ahead would take the page from under its reader
            entries = await journal.events(run_id, start if cut else after, step_id, 20_000)
            self._keep_prompts(entries)
        if cut or self._after is None:
            self._transcript.begin(self._earlier, cut=cut)
        self._after = entries[-1].id if entries else after
        self._transcript.write(piece for entry in entries for piece in _pieces(entry.event))

    @property
    def prompts(self) -> list[str]:
        """What the step was given: more than one if it was interrupted, or asked again."""
        return list(self._prompts.values())

    def _keep_prompts(self, entries: list[Entry]) -> None:
        self._prompts |= {entry.id: entry.event.text for entry in entries if isinstance(entry.event, Prompt)}


def _pieces(event: Event) -> list[Paragraph | str]:
    match event:
        case Text(text):
            return [text]
        case Started(name, agent):
            return [Paragraph(f"{name}{agent and f' · {agent}'}", "bold")]
        case Command(text):
            return [Paragraph(clip(text, 300), "$muted", ("$ ", "$muted"))]
        case ToolCall(_, tool, detail):
            return [Paragraph(f"{tool} {one_line(detail, 400)}", "", ("→ ", "$busy"))]
        case ToolResult(_, ok, output) if output.strip() or not ok:
            lines = [line[:400] for line in output.strip("\n").split("\n")]
            if (more := len(lines) - _RESULT_LINES) > 1:
                lines[_RESULT_LINES:] = [f"… {counted(more, 'more line')}"]
            return [Paragraph("\n".join(lines), "$muted", ("  ", "") if ok else ("✗ ", "$bad"))]
        case Notice(text):
            return [paragraph(Line("info", text))]
        case Refused(command):
            return [paragraph(Line("doubt", f"Not allowed: {visible(command)}"))]
        case Asked(text):
            return [paragraph(Line("doubt", visible(text)), "bold")]
        case Ended():
            return [paragraph(ended_line(event))]
    return []
