"""What goes into the audit trail. Most of it follows from what the journal is given anyway."""

import re
import time
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, field

from aicode.engines.agents.interface import Command, Refused, Text, ToolCall
from aicode.engines.runs.events import Event, Say, Started
from aicode.engines.runs.state import LIVE, State
from aicode.text import listed

Kind = Literal["run", "command", "approval", "apply"]
BEGINNINGS = ("start", "resume", "follow-up", "recheck", "rewind", "rebase")
"""Any other action of the kind `run` is the status that it ended with."""
LONGEST_DETAIL = 1000
_SHELLS = ("bash", "shell", "run_shell_command", "execute")
_CONNECTOR_TOOL = re.compile(r"aicode[-_](?!run[-_.]+(?:graph|context)_)[\w.-]+")
"""Each CLI joins a server's name to a tool's in its own way."""
_ACP_KINDS = ("other", "read", "search", "fetch", "edit", "delete", "move")
_QUIET_FACTS = ("baseline", "rest")


class Deed(Struct, frozen=True):
    kind: Kind
    action: str
    detail: str = ""
    run: str = ""
    via: str = ""
    """The way in, such as `terminal` or `http`. `run` for what a run did by itself."""
    time: float = field(default_factory=time.time)


def of_state(old: State | None, new: State) -> Iterator[Deed]:
    if not old:
        yield Deed("run", "start", f"{new.workflow}: {new.title}", new.id, time=new.created)
    elif new.status in LIVE and old.status not in LIVE and not (new.trial and new.trial.problem is None):
        action = new.turn.kind if new.turn.number != old.turn.number else "resume"
        yield Deed("run", action, "", new.id, "run" * (action == "follow-up"))
    if new.ended and new.status not in LIVE and new.ended != (old and old.ended):
        yield Deed("run", new.status, new.reason, new.id, "run", new.ended)
    if old and len(new.accepted) > len(old.accepted):
        yield Deed("approval", "accept", old.reason, new.id)


def of_message(state: State, said: Say) -> Deed:
    if said.allow:
        return Deed("approval", "allow", "; ".join(said.allow), state.id)
    if said.text and state.question and state.question.yes_or_no:
        edited = " (with an edited plan)" * bool(said.edited)
        return Deed("approval", "answer", f"{said.text}{edited}, to: {state.question.text}", state.id)
    return Deed("command", "pause" if said.pause else "say" if said.text else "resume", said.text, state.id)


def of_facts(kind: str, items: list[str]) -> Iterator[Deed]:
    if items and kind not in _QUIET_FACTS:
        shown = map(_approval, items) if kind == "trust" else items
        yield Deed("approval", kind.replace("_", " "), listed(sorted(shown), 20))


def _approval(item: str) -> str:
    """Files are approved by their digest."""
    what, _, which = item.partition(":")
    return f"{what} {which.removeprefix(':') if what in ('agent', 'check') else which[:12]}"


def _is_connectors(id: str, tool: str, detail: str) -> bool:
    """ACP has no field for a tool's name, so agents put it in the call's id or its title."""
    return bool(_CONNECTOR_TOOL.search(f"{id} {tool}") or (tool in _ACP_KINDS and _CONNECTOR_TOOL.fullmatch(detail)))


class CommandWatch:
    """Picks out of a run's events the commands that were run, or refused."""

    def __init__(self, run: str) -> None:
        self._run = run
        self._kinds: dict[int, str] = {}

    def spot(self, step: int, event: Event) -> Iterator[Deed]:
        match event:
            case Started(kind="check" | "setup" as kind):
                self._kinds[step] = kind
            case Text(text) if step in self._kinds and text.startswith("$ "):
                # A check says its command first, and the rest is output. A setup may have several.
                yield self._deed(self._kinds.pop(step) if self._kinds[step] == "check" else "setup", text[2:])
            case Command(text):
                yield self._deed("agent" if step else "hook", text)
            case ToolCall(_, tool, detail) if tool.lower() in _SHELLS:
                yield self._deed("shell", detail)
            case ToolCall(id, tool, detail) if _is_connectors(id, tool, detail):
                yield self._deed("connector", detail if tool in _ACP_KINDS else f"{tool} {detail}".strip())
            case Refused(command):
                yield self._deed("refused", command)

    def _deed(self, action: str, command: str) -> Deed:
        return Deed("command", action, command, self._run, "run")
