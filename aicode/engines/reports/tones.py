"""A line and its tone. Apart from `lines`, since the app's first frame needs these and none of the engines."""

from typing import Literal, NamedTuple

Tone = Literal["good", "bad", "doubt", "busy", "info", "detail"]
MARKS: dict[Tone, str] = {"good": "✓", "bad": "✗", "doubt": "!", "busy": "●", "info": "·", "detail": " "}


class Line(NamedTuple):
    tone: Tone
    text: str
