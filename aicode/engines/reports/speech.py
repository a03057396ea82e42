"""Tells what a role is saying from the JSON that closes its turn, even while that is half written."""

import json
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from aicode.engines.strategies.chat import TURN

_OPENING = re.compile(r'\{\s{0,40}"(\w{1,40})"\s{0,5}:')
_SURE_KEYS, _LIKELY_KEYS = ("action", "to_role"), ("message", "final_response", "board", "notes")
_UNFINISHED = re.compile(r'(?:\{\s*(?:"\w*"?\s*)?|(?<!`)`{1,2})\Z')
_OPEN_FENCE, _CLOSE_FENCE = re.compile(r"```(?:j|js|jso|json)?\s*\Z"), re.compile(r"\s*`{1,3}")
_MOST_OBJECTS = 200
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
    for start, end in _closings(text, complete):
        before = text[position:start]
        prose, closing, position = prose + (kept := _without_open_fence(before)), text[start:end], end
        if kept != before and (fence := _CLOSE_FENCE.match(text, end)):
            position = fence.end()
    rest = text[position:]
    if not complete:
        begun = _UNFINISHED.search(rest, max(0, len(rest) - 80))
        rest = _without_open_fence(rest[: begun.start()] if begun else rest)
    receiver, messages = _RECEIVER.search(closing), [_decoded(part) for part in _MESSAGES.findall(closing)]
    message = max(messages, key=len, default="")
    return Speech(
        (prose + rest).strip(), _decoded(receiver[1]) if receiver else "", message, bool(_FINISHES.search(closing))
    )


def _closings(text: str, complete: bool) -> Iterator[tuple[int, int]]:
    """A half-written object is judged by its first key."""
    end = 0
    for found in deque(_OPENING.finditer(text), _MOST_OBJECTS):
        if (start := found.start()) < end:
            continue
        try:
            end = json.JSONDecoder(strict=False).raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            if found[1] in _SURE_KEYS or (found[1] in _LIKELY_KEYS and not complete):
                yield start, (end := len(text))
        else:
            if TURN.read(text[start:end]):
                yield start, end


def _without_open_fence(text: str) -> str:
    fence = _OPEN_FENCE.search(text, max(0, len(text) - 40))
    return text[: fence.start()] if fence and text.count("```") % 2 else text


def _decoded(escaped: str) -> str:
    try:
        return re.sub("[\ud800-\udbff]\\Z", "", json.loads(f'"{escaped}"', strict=False))  # half of an emoji
    except ValueError:
        return escaped
