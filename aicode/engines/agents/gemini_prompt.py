"""Gets a prompt to Gemini's model as it was written.

Gemini runs a leading /command, and attaches whatever file has a name that resembles any @word. Neither can be turned
off. It does not look inside an attached file, so such a prompt travels as an attachment.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from aicode.engines.agents.backend import scratch_file
from aicode.engines.agents.interface import Request

_STDIN_BYTES = 8 * 1024 * 1024
_LINES_PER_FILE = _LINE_LENGTH = 2000
_INTRODUCTION = (
    "My message is the text of the files below, joined in order with nothing between them. "
    "Act on it as if I had typed it here. Read any of them that is not attached."
)


def deliver(request: Request) -> tuple[str, Path | None]:
    """What goes on stdin, and the folder of attachments if there are any."""
    prompt = request.prompt
    if not re.search(r"\A\s*/|@\S", prompt) and len(prompt.encode(errors="replace")) <= _STDIN_BYTES:
        return prompt, None
    paths = [scratch_file(request, f"prompt/{index:05}.txt", part) for index, part in enumerate(_parts(prompt), 1)]
    return "\n".join([_INTRODUCTION, *(f'@"{path}"' for path in paths)]), request.scratch / "prompt"


def _parts(prompt: str) -> Iterator[str]:
    """Pieces that Gemini attaches without cutting."""
    lines: list[str] = []
    for line in prompt.split("\n"):
        if len(lines) == _LINES_PER_FILE - 1:
            yield "\n".join([*lines, ""])
            lines = []
        # It counts in UTF-16, where a character may take two places.
        width = _LINE_LENGTH if max(line, default="") <= "\uffff" else _LINE_LENGTH // 2
        *full, rest = [line[start : start + width] for start in range(0, len(line), width)] or [""]
        for piece in full:
            yield "\n".join([*lines, piece])
            lines = []
        lines.append(rest)
    yield "\n".join(lines)
