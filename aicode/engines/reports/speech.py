"""Tells what a role is saying from the JSON that closes its turn, even while that is half written."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

_KEYS = "action|to_role|target_role|next_role|message|final_response|board|notes"
_FENCE = r"(?:```(?:json)?\s{0,20})?"
_CLOSING = re.compile(rf'{_FENCE}(\{{\s{{0,40}}"(?:{_KEYS})"\s{{0,5}}:)')
_UNFINISHED = re.compile(rf'(?:{_FENCE}\{{\s*(?:"\w*"?\s*)?|`{{1,3}}(?:j|js|jso|json)?\s*)\Z')
_STRING = r'\s*:\s*"((?:[^"\\]|\\[^u]|\\u[0-9a-fA-F]{4})*+)'
_RECEIVER = re.compile(rf'"(?:to_role|target_role|next_role)"{_STRING}"')
_MESSAGES = re.compile(rf'"(?:message|instruction|deliverable|final_response|user_response)"{_STRING}')
_FINISHES = re.compile(r'"action"\s*:\s*"finalize"')


class Speech(NamedTuple):
    prose: str
    """What is left without the JSON."""
    receiver: str = ""
    message: str = ""
    """As much of each as has arrived."""
    finishes: bool = False


def read_speech(text: str, *, complete: bool) -> Speech:
    prose, closing, position = "", "", 0
    while found := _CLOSING.search(text, position):
        prose, position = prose + text[position : found.start()], len(text)
        with suppress(ValueError, RecursionError):
            position = json.JSONDecoder(strict=False).raw_decode(text, found.start(1))[1]
        closing = text[found.start(1) : position]
        if found[0].startswith("`") and (fence := re.compile(r"\s*`{1,3}").match(text, position)):
            position = fence.end()
    rest = text[position:]
    if not complete and (start := _UNFINISHED.search(rest, max(0, len(rest) - 80))):
        rest = rest[: start.start()]
    receiver, messages = _RECEIVER.search(closing), [_decoded(part) for part in _MESSAGES.findall(closing)]
    message = max(messages, key=len, default="")
    return Speech(
        (prose + rest).strip(), _decoded(receiver[1]) if receiver else "", message, bool(_FINISHES.search(closing))
    )


def _decoded(escaped: str) -> str:
    try:
        return re.sub("[\ud800-\udbff]\\Z", "", json.loads(f'"{escaped}"', strict=False))  # half of an emoji
    except ValueError:
        return escaped
