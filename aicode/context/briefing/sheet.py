"""Tagged pieces of text, kept within a budget."""

import re

from aicode.context.briefing.model import Included, Source
from aicode.text import one_line, plain

BYTES_A_TOKEN = 3
"""Prose has about four. Paths and code have fewer, and a budget should err on the short side."""

_TAGS = (
    "project-file|memory|code-map|specialist|skill|rule"
    "|task|plan|message|work-so-far|diff|checks|findings|failures"  # those of the prompt around a briefing
    "|team|chat|board|notes|goal|done-before|specialists|agents"
)
_TAG = re.compile(rf"<(?=\s*+/?\s*+(?:{_TAGS})(?![\w-]))", re.IGNORECASE)
_CUT = "\n[… the rest is left out]"
_BETWEEN = "\n\n"
_LEAST_WORTH_GIVING = 150


class Sheet:
    def __init__(self, room: int) -> None:
        self.room = room
        """In bytes."""
        self.included: list[Included] = []
        self._pieces: list[str] = []

    @property
    def text(self) -> str:
        return _BETWEEN.join(self._pieces)

    def add(self, tag: str, text: str, kind: Source, *names: str) -> bool:
        """False if it does not fit. `tag` may have attributes, and is never a stranger's text."""
        if (needed := cost(tag, text)) > self.room:
            return False
        self.room -= needed
        self._pieces.append(_tagged(tag, _inert(text)))
        self.included += [Included(kind, name, one_line(text, 100) if kind == "memory" else "") for name in names]
        return True

    def add_start(self, tag: str, text: str, kind: Source, name: str, *, sparing: int = 0) -> bool:
        """As much as fits, in whole lines where it can, with `sparing` bytes left over."""
        room = self.room - sparing - cost(tag, _CUT)
        if room < _LEAST_WORTH_GIVING:
            return False
        start = _inert(text).encode()[:room].decode(errors="ignore")
        lines = start.rpartition("\n")[0]
        return self.add(tag, (lines if len(lines) > len(start) // 2 else start) + _CUT, kind, name)


def cost(tag: str, text: str) -> int:
    return len((_tagged(tag, _inert(text)) + _BETWEEN).encode())


def _inert(text: str) -> str:
    """It can neither close a tag of the prompt's nor open one."""
    return _TAG.sub("&lt;", plain(text))


def _tagged(tag: str, text: str) -> str:
    return f"<{tag}>\n{text}\n</{tag.partition(' ')[0]}>"
