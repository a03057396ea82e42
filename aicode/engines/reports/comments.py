"""The user's comments on lines of a diff, as a message to the agent."""

from collections.abc import Mapping
from typing import NamedTuple

from aicode.engines.reports.patches import DiffLine
from aicode.engines.runs.remarks import COMMENTS_HEADING, REMOVED
from aicode.text import one_line, visible


class Place(NamedTuple):
    path: str
    number: int = 0
    """0 for the file as a whole."""
    removed: bool = False
    code: str = ""

    @classmethod
    def of(cls, path: str, line: DiffLine) -> "Place":
        return cls(path, line.new or line.old, not line.new, line.text)

    def __str__(self) -> str:
        return f"{self.path}{f':{self.number}' if self.number else ''}{REMOVED if self.removed else ''}"


def as_message(comments: Mapping[Place, str]) -> str:
    """Each quotes its line, since the numbers may be those of an earlier step. `remarks_in` reads this back."""
    parts = [COMMENTS_HEADING]
    for place, text in sorted(comments.items()):
        quote = f"> {one_line(place.code, 300)}\n" if place.code.strip() else ""
        parts.append(f"{visible(str(place))}\n{quote}{text}")
    return "\n\n".join(parts)
