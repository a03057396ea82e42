"""A team's chat and board, as its turns have made them, and what of that is new to a role."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from aicode.engines.runs.events import Told
from aicode.engines.runs.forms import TEXT, Form, list_of, one_of, record
from aicode.engines.runs.options import Role, Team
from aicode.engines.runs.scenes import Board, Card
from aicode.text import clip, one_line

USER, AICODE = "user", "aicode"
_LINES_FOR_A_NEWCOMER, _MOST_CARDS, _NOTES_LIMIT = 8, 200, 10_000


class _Card(Struct):
    id: str | int
    title: str | None = None
    owner: str | None = None
    state: str | None = None


class _Reply(Struct):
    """With the other spellings that agents use."""

    action: str | None = None
    to_role: str | None = None
    target_role: str | None = None
    next_role: str | None = None
    message: str | None = None
    instruction: str | None = None
    deliverable: str | None = None
    final_response: str | None = None
    user_response: str | None = None
    board: list[_Card] | None = None
    notes: str | list[str] | None = None

    def __post_init__(self) -> None:
        self.action = (self.action or "").strip().lower()
        self.to_role = self.to_role or self.target_role or self.next_role or ""
        self.message = self.message or self.instruction or self.deliverable
        self.final_response = self.final_response or self.user_response
        if not (self.action in ("message", "finalize") or self.to_role) or self.message == "...":
            raise ValueError("some other object, or the prompt's own example")


TURN = Form(
    _Reply,
    record(
        action=one_of("message", "finalize"),
        to_role=TEXT,
        message=TEXT,
        final_response=TEXT,
        board=list_of(record(id=TEXT, title=TEXT, owner=TEXT, state=TEXT)),
        notes=TEXT,
    ),
    'Your turn did not say who goes next. Reply with one JSON object alone, with "action": "message", "to_role" and'
    ' "message", or if you lead and all is done, with "action": "finalize" and "final_response".',
)


class Move(NamedTuple):
    """What a turn comes to."""

    told: Told
    finishes: bool = False
    remark: str = ""
    """For the lead, when the message did not go where it was sent."""


class Chat:
    def __init__(self, team: Team) -> None:
        self._team = team
        # Each with the id of the step that wrote it.
        self._lines: list[tuple[int, Told]] = []
        self._cards: dict[str, tuple[int, Card]] = {}
        self._notes: dict[str, int] = {}
        self.routes: Counter[tuple[str, str, str]] = Counter()

    def move(self, role: str, text: str) -> Move:
        team, reply = self._team, TURN.read(text)
        if not reply:
            return Move(Told(role, team.lead, clip(text, team.max_message_chars)), remark=f"{role} named no receiver.")
        if reply.action == "finalize" and role == team.lead:
            return Move(Told(role, USER, reply.final_response or reply.message or "Finished."), finishes=True)
        message = clip(reply.message or reply.final_response or text, team.max_message_chars)
        if reply.action == "finalize":
            return Move(Told(role, team.lead, message), remark=f"{role} thinks it is done. Only the lead can finish.")
        wanted = str(reply.to_role)
        if not (receiver := USER if wanted.strip().lower() == USER else role_called(wanted, team.roles)):
            remark = wanted and f"There is no role '{one_line(wanted, 40)}', so {role}'s message came to the lead."
            return Move(Told(role, team.lead, message), remark=remark)
        if receiver != USER and (times := self.routes[role, receiver, message[:240]] + 1) >= team.repeat_limit:
            remark = f"{role} has sent this to {receiver} {times} times. Try another way, or finish."
            return Move(Told(role, team.lead, message), remark=remark)
        return Move(Told(role, receiver, message))

    def take(self, step: int, role: str, text: str) -> Move:
        told = (move := self.move(role, text)).told
        self.add(step, told)
        self.routes[role, told.receiver, told.text[:240]] += 1
        if reply := TURN.read(text):
            for card in reply.board or []:
                self._put(step, card)
            for note in [reply.notes] if isinstance(reply.notes, str) else reply.notes or []:
                if note.strip(". "):
                    self._notes.setdefault(clip(note.strip(), self._team.max_message_chars), step)
        return move

    def add(self, step: int, told: Told) -> None:
        self._lines.append((step, told))

    def board(self, turns: int) -> Board:
        return Board([card for _, card in self._cards.values()], list(self._notes), turns)

    def news(self, since: int) -> str:
        """For a role whose last turn was the step with this id. 0 for one that remembers nothing."""
        lines = [told for step, told in self._lines if step > since or (step == since and told.sender == AICODE)]
        lines = lines if since else lines[-_LINES_FOR_A_NEWCOMER:]
        cards = [card for step, card in self._cards.values() if step > since]
        sections = {
            "board": "\n".join(f"{it.id}: {it.title} ({it.owner or 'nobody'}, {it.state or 'todo'})" for it in cards),
            "notes": clip("\n".join(note for note, step in self._notes.items() if step > since), _NOTES_LIMIT),
            "chat": "\n\n".join(f"{told.sender} → {told.receiver}: {told.text}" for told in lines),
        }
        return "".join(f"\n<{name}>\n{text}\n</{name}>\n" for name, text in sections.items() if text)

    def _put(self, step: int, given: _Card) -> None:
        name = one_line(str(given.id), 40)
        old = self._cards[name][1] if name in self._cards else Card(name)
        fields = zip((given.title, given.owner, given.state), (old.title, old.owner, old.state), strict=True)
        card = Card(name, *(one_line(new or kept, 200) for new, kept in fields))
        if card != old and (name in self._cards or len(self._cards) < _MOST_CARDS):
            self._cards[name] = step, card


def mentioned(text: str, roles: Mapping[str, Role]) -> str | None:
    """The role that a user's message begins with."""
    mention = re.match(r"\s*@([\w-]+)", text)
    return role_called(mention[1], roles) if mention else None


def role_called(word: str, roles: Mapping[str, Role]) -> str | None:
    """By its name or title, or else the start of any word of those, so that `qa` finds qa_engineer."""
    wanted = _plain(word)
    names = {name: (_plain(name), _plain(role.title)) for name, role in roles.items()}
    exact = (name for name, spellings in names.items() if wanted in spellings)
    near = (name for name, spellings in names.items() if any(f"_{wanted}" in f"_{each}" for each in spellings))
    return next(exact, None) or next(near, None) if wanted else None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")
