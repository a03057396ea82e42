"""Beside the chat: the roster, the picture of who has talked to whom, and the board."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from textual.strip import Strip

from aicode.engines.control.board import Dossier
from aicode.engines.reports.lines import Line, Tone
from aicode.engines.runs.events import Told
from aicode.engines.runs.scenes import Board
from aicode.engines.runs.state import LIVE
from aicode.engines.strategies.chat import USER, role_called
from aicode.screens.scenes.team.cast import Cast
from aicode.screens.scenes.words import cost_of
from aicode.widgets.ink import Paragraph, Span, fit, heading, mark, paragraph, width_of
from aicode.widgets.line_view import LineView
from aicode.widgets.listing import Listing, Sides

_CARD_TONES: dict[str, Tone] = {"done": "good", "doing": "busy", "in progress": "busy", "blocked": "bad"}
_ROOMY = 10


class Member(NamedTuple):
    role: str
    name: Span
    agent: str
    cost: str
    tone: Tone
    rights: str


class Roster(Listing[Member]):
    def __init__(self) -> None:
        super().__init__(self._sides, lambda member: member.role, id="roster")
        self.border_title = "3 Team"

    def show_team(self, cast: Cast, run: Dossier, asker: str) -> None:
        team, members = cast.team, []
        for name, role in team.roles.items():
            steps = [step for step in run.steps if step.role == name]
            speaking = steps and steps[-1].status == "running" and run.state.status in LIVE
            tone: Tone = "doubt" if name == asker else "busy" if speaking else "detail"
            rights = ", ".join(["leads"] * (name == team.lead) + ["edits"] * role.edits)
            agent = steps[-1].agent if steps else role.agent
            members.append(Member(name, cast.span(name, "bold" * bool(speaking)), agent, cost_of(steps), tone, rights))
        self.show(members)
        if (turns := f"turn {turns_used(run)} of {team.max_turns}") != self.border_subtitle:
            self.border_subtitle = turns

    def pointer(self, row: int) -> Span:
        return super().pointer(row) if self.has_focus else (" ", "")

    def behind(self, row: int, otherwise: str = "$background") -> str:
        return super().behind(row) if self.has_focus else otherwise

    def _sides(self, member: Member) -> Sides:
        names, agents, costs = (max(cell_len(text) for text in column) for column in self._columns())
        spare, left = self.width - 5 - names - agents - costs, [mark(member.tone)]
        if spare < 0:
            left += [*fit([member.name], min(names, self.width // 2) + 1), (member.agent, "$muted")]
        else:
            gap = 2 if spare >= _ROOMY else 1
            left += [*fit([member.name], names + gap), *fit([(member.agent, "$muted")], agents + 2 * (gap - 1))]
            left += [(member.rights * (spare >= _ROOMY), "$muted")]
        return left, [(member.cost, "")] * bool(member.cost)

    def _columns(self) -> Iterator[tuple[str, ...]]:
        return zip(*((it.name[0], it.agent, it.cost) for it in self.items), strict=True)


def turns_used(run: Dossier) -> int:
    """Since the user last set it going. A turn that another agent took over is one turn."""
    turns = [step for step in run.steps if step.name == "turn"]
    return len({step.key.rpartition("/")[0] for step in turns if step.turn == turns[-1].turn})


class Exchanges(LineView, can_focus=False):
    """A row for each party, and an arrow for each message, the latest at the right."""

    def __init__(self) -> None:
        super().__init__(id="exchanges", classes="panel")
        self.border_title = "Who talked to whom"
        self._names: list[Span] = []
        self._arrows: list[tuple[int, int]] = []
        self._chosen = 0

    def show(self, cast: Cast, messages: Sequence[Told], chosen: Told | None) -> None:
        parties = [USER, *cast.team.roles]
        messages = [told for told in messages if told.sender in parties and told.receiver in parties]
        arrows = [(parties.index(told.sender), parties.index(told.receiver)) for told in messages]
        position = next((n for n, told in enumerate(messages) if told is chosen), len(messages) - 1)
        if (arrows, position) != (self._arrows, self._chosen):
            self._names, self._arrows, self._chosen = [cast.span(party, "") for party in parties], arrows, position
            self.set_row_count(len(parties))

    def draw(self, row: int) -> Strip:
        labels = min(max(width_of([name]) for name in self._names), self.width // 2 - 2)
        room = self.width - labels - 2
        pitch = 2 if 2 * len(self._arrows) <= room or room > 24 else 1
        start = max(0, min(self._chosen, len(self._arrows) - room // pitch))
        spans = [(" ", ""), *fit([self._names[row]], labels), ("…" if start else " ", "$frame")]
        for number, (sender, receiver) in enumerate(self._arrows[start : start + room // pitch], start):
            head = "↺" if sender == receiver else "▼" if receiver > sender else "▲"
            glyph = (
                head
                if row == receiver
                else "●"
                if row == sender
                else "│" * (min(sender, receiver) < row < max(sender, receiver))
            )
            style, fill = self._names[sender][1] if glyph else "$frame", "on $cursor" * (number == self._chosen)
            spans += [(glyph or "·", f"{style} {fill}"), (" " * (pitch - 1), "")]
        return self.paint(spans)


def board_of(board: Board | None, cast: Cast) -> list[Paragraph]:
    lines = []
    for card in board.cards if board else []:
        tone = _CARD_TONES.get(card.state.lower().replace("_", " "), "info")
        owner = cast.name(role_called(card.owner, cast.team.roles) or card.owner)
        about = ", ".join(filter(None, [owner, card.state if tone == "info" else ""]))
        lines.append(paragraph(Line(tone, f"{card.title or card.id}{about and f' ({about})'}")))
    if board and board.notes:
        lines += [
            *[Paragraph()] * bool(lines),
            heading("Notes"),
            *(paragraph(Line("info", note)) for note in board.notes),
        ]
    return lines
