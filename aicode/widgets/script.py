"""The lines of a transcript, made from what is written to it: messages, remarks, and tool calls that unfold."""

from collections.abc import Iterable
from itertools import count

from msgspec import Struct

from aicode.engines.agents.interface import ToolCall, ToolResult
from aicode.engines.reports.lines import step_label
from aicode.engines.runs.events import Started
from aicode.text import clip, counted, one_line, visible
from aicode.widgets.ink import Paragraph, heading
from aicode.widgets.markdown import Markdown, Verbatim
from aicode.widgets.passage import Passage, passages

Piece = Paragraph | str | Started | ToolCall | ToolResult
"""A string is a fragment of streamed text."""
_LINE_COST = 40
"""What a line weighs beyond its characters, so that empty ones count too."""
_LONGEST_HEAD, _LONGEST_BODY = 100, 100_000
_FURTHEST_CALL = 2000
"""How many lines above its result a call is looked for."""
_blocks = count(1)


class Fold(Struct):
    """A tool call and its result: one line, until it is opened."""

    call: ToolCall
    ok: bool | None = None
    """None until the result comes."""
    output: str = ""
    is_open: bool = False

    @property
    def command(self) -> str:
        """All of it, if the first line cannot show that."""
        detail = self.call.detail.strip()
        return "" if detail == one_line(detail, _LONGEST_HEAD) else visible(clip(detail, _LONGEST_BODY))

    @property
    def body(self) -> str:
        return "\n".join(filter(None, [self.command, self.output]))

    def lines(self, block: int) -> list[Passage]:
        tool = one_line(self.call.tool, 60)
        text = f"{tool} {one_line(self.call.detail, _LONGEST_HEAD)}".rstrip()
        note, tone = counted(self.output.count("\n") + 1, "line") if self.output else "", "$muted"
        if self.ok is False:
            note, tone = "✗ " + (one_line(self.output.rpartition("\n")[2], _LONGEST_HEAD) or "failed"), "$bad"
        sign = "→ " if self.ok is None else "· " if not self.body else "▾ " if self.is_open else "▸ "
        accents = (0, len(tool), "$name"), (len(text), len(text := f"{text}  {note}".rstrip()), tone)
        head = Passage(text, "", (sign, "$busy" if self.ok is None else "$muted"), accents, block=block)
        parts = [(self.command, ""), (self.output, "$muted")] if self.is_open else []
        return [head, *passages((Paragraph(part, style, ("│ ", "$frame")) for part, style in parts if part), block)]


class Script:
    def __init__(self, *, markdown: bool = True) -> None:
        self.markdown = markdown
        self.lines: list[Passage] = []
        self.folds: dict[int, Fold] = {}
        """By block."""
        self.weight = 0
        self._message: Verbatim | None = None
        self._unsettled = 0
        """How many of the last lines the next fragment may change."""

    def write(self, pieces: Iterable[Piece]) -> int:
        """Returns the first line that changed."""
        first, fragments = len(self.lines) - self._unsettled, list[str]()
        for piece in pieces:
            if isinstance(piece, str):
                fragments.append(piece)
                continue
            self._stream(fragments)
            if isinstance(piece, ToolResult):
                first = min(first, self._answer(piece))
            elif isinstance(piece, Started):
                self.markdown = piece.kind == "agent"  # a check's output is shown as it is
                self._add(heading(step_label(piece)))
            else:
                self._add(piece)
        self._stream(fragments)
        return first

    def extent(self, line: int) -> range:
        """The lines that belong with this one: its block of code, or else its message or tool call."""
        lines, start, end = self.lines, line, line + 1
        block, language = lines[line].block, lines[line].language

        def belongs(other: Passage) -> bool:
            return other.block == block and language in (None, other.language)

        while start and belongs(lines[start - 1]):
            start -= 1
        while end < len(lines) and belongs(lines[end]):
            end += 1
        return range(start, end)

    def toggle(self, line: int) -> int:
        """Open or close the fold that the line is in. Returns its first line."""
        fold = self.folds[self.lines[line].block]
        fold.is_open = not fold.is_open
        return self._renew(line)

    def drop_until(self, weight: int) -> int:
        """Forget the first lines, and say how many."""
        dropped = 0
        while self.weight > weight and dropped < len(self.lines) - max(1, self._unsettled):
            fold = self.folds.pop(self.lines[dropped].block, None)
            self.weight -= len(self.lines[dropped].text) + _LINE_COST + (len(fold.output) if fold else 0)
            dropped += 1
        del self.lines[:dropped]
        return dropped

    def prepend(self, earlier: "Script") -> None:
        self.lines[:0] = earlier.lines
        self.folds |= earlier.folds
        self.weight += earlier.weight

    def _stream(self, fragments: list[str]) -> None:
        text = "".join(fragments) if self._message or not self.markdown else "".join(fragments).lstrip("\n")
        fragments.clear()
        if not text:
            return
        if not self._message:
            self._set_apart(bool(self.lines) and self.lines[-1].block in self.folds)
            self._message = (Markdown if self.markdown else Verbatim)(next(_blocks))
        settled, unsettled = self._message.feed(text), self._message.unsettled()
        self._put(range(len(self.lines) - self._unsettled, len(self.lines)), settled + unsettled)
        self._unsettled = len(unsettled)

    def _add(self, piece: Paragraph | ToolCall) -> None:
        block = next(_blocks)
        if isinstance(piece, ToolCall):
            self._set_apart(bool(self._message))
            self.folds[block] = Fold(piece)
        self._message, self._unsettled = None, 0
        self._append(self.folds[block].lines(block) if isinstance(piece, ToolCall) else passages([piece], block))

    def _set_apart(self, wanted: bool) -> None:
        """An empty line stands between a message and a run of tool calls."""
        if wanted and self.lines and (self.lines[-1].text or self.lines[-1].mark[0]):
            self._append([Passage()])

    def _append(self, lines: Iterable[Passage]) -> None:
        self._put(range(len(self.lines), len(self.lines)), list(lines))

    def _answer(self, result: ToolResult) -> int:
        for line in range(len(self.lines) - 1, max(-1, len(self.lines) - _FURTHEST_CALL), -1):
            if (fold := self.folds.get(self.lines[line].block)) and fold.call.id == result.id and fold.ok is None:
                fold.ok, fold.output = result.ok, clip(result.output.rstrip().lstrip("\n"), _LONGEST_BODY)
                self.weight += len(fold.output)
                return self._renew(line)
        self._add(ToolCall(result.id, "Result", ""))  # its call is not on the page
        return self._answer(result)

    def _renew(self, line: int) -> int:
        extent, block = self.extent(line), self.lines[line].block
        self._put(extent, self.folds[block].lines(block))
        return extent.start

    def _put(self, place: range, lines: list[Passage]) -> None:
        self.weight += _weigh(lines) - _weigh(self.lines[place.start : place.stop])
        self.lines[place.start : place.stop] = lines


def _weigh(lines: list[Passage]) -> int:
    return sum(len(line.text) for line in lines) + _LINE_COST * len(lines)
