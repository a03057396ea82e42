"""A conversation: kept between steps, and made to fit the model's context without touching a prompt."""

import json
import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from aicode.engines.agents.http.api import Message, Query
from aicode.engines.agents.http.trouble import Trouble
from aicode.engines.secrets import Secrets
from aicode.engines.workspace.paths import write_whole

BYTES_PER_TOKEN = 3
"""Code and English have more, so a count made with this errs on the safe side."""

_DROPPED = "[Dropped to make room. Ask again if you need it.]"


class History:
    def __init__(self, folder: Path | None, conversation: str | None, secrets: Secrets) -> None:
        self.id, self._secrets = conversation or uuid.uuid4().hex, secrets
        self.file = folder / f"{self.id}.json" if folder and re.fullmatch(r"\w+", self.id) else None
        self.messages = self._load() if conversation else []

    def save(self) -> None:
        if self.file:
            write_whole(self.file, json.dumps(self._secrets.hide(msgspec.to_builtins(self.messages))).encode())

    def shrink(self, fits: Callable[[Sequence[Message]], bool]) -> int:
        """Drops the oldest things until the rest fits or no more can go. Returns how many went."""
        dropped, steps = 0, self._drop_oldest()
        while not fits(self.messages) and next(steps, False):
            dropped += 1
        return dropped

    def _drop_oldest(self) -> Iterator[bool]:
        """Tool output first, then whole replies. What the model has yet to see goes last, or never."""
        *older, newest = self.messages
        for call in (call for message in older for call in message.calls if len(call.output) > len(_DROPPED)):
            call.output = _DROPPED
            yield True
        for reply in (message for message in older if message.role == "assistant"):
            self.messages[:] = [message for message in self.messages if message is not reply]
            yield True
        for call in newest.calls if newest.role == "user" else newest.calls[:-1]:
            if len(call.output) > len(_DROPPED):
                call.output = _DROPPED
                yield True

    def _load(self) -> list[Message]:
        try:
            return msgspec.convert(json.loads(self.file.read_bytes() if self.file else ""), list[Message])
        except (OSError, ValueError, msgspec.ValidationError):
            raise Trouble("lost_conversation", "The conversation was not kept") from None


def tokens(query: Query) -> int:
    """An estimate."""
    texts = [query.system, json.dumps(query.tools)]
    for message in query.messages:
        texts += [message.role, message.text, *(call.arguments + call.output + call.id for call in message.calls)]
        texts += map(str, message.echo.values())
    return sum(len(text.encode(errors="replace")) for text in texts) // BYTES_PER_TOKEN
