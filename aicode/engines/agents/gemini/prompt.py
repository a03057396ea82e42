"""Gets a prompt to Gemini's model as it was written.

Gemini runs a leading /command, and attaches whatever file has a name that resembles any @word. Neither can be turned
off. It does not look inside an attached file, so such a prompt travels as an attachment. One that it
might refuse to attach has its at signs escaped instead.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from aicode.engines.agents.backend import scratch_file
from aicode.engines.agents.interface import Request

_STDIN_BYTES = 8 * 1024 * 1024
_LINES_PER_FILE = _LINE_LENGTH = 2000
_TAKEN_FOR_BINARY = re.compile(r"[\x00-\x06\x0e-\x1f]|%PDF-")
_TAKEN_FOR_A_GLOB = re.compile(r"[\[{*?\\]|[+@!]\(")
_ESCAPED = "A backslash was put before every at sign below. Read the message without them.\n\n"
_INTRODUCTION = (
    "My message is the text of the files below, joined in order with nothing between them. "
    "Act on it as if I had typed it here. Read any of them that is not attached."
)


def deliver(request: Request) -> tuple[str, Path | None]:
    """What goes on stdin, and the folder of attachments if there are any."""
    prompt = request.prompt
    fits = len(prompt.encode(errors="replace")) + prompt.count("@") + len(_ESCAPED) <= _STDIN_BYTES
    if fits and not re.search(r"\A\s*/|@\S", prompt):
        return prompt, None
    if fits and (_TAKEN_FOR_BINARY.search(prompt) or _TAKEN_FOR_A_GLOB.search(str(request.scratch))):
        return _ESCAPED + prompt.replace("@", r"\@"), None
    paths = [scratch_file(request, f"prompt/{index:05}.txt", part) for index, part in enumerate(_parts(prompt), 1)]
    # Not quoted: Gemini would take a quoted path for one in the repository, and apply its ignore files.
    mentions = ["@" + re.sub(r"[ -,:-@\[-^`{-~]", r"\\\g<0>", path) for path in paths]
    return "\n".join([_INTRODUCTION, *mentions]), request.scratch / "prompt"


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
