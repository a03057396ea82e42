"""Reads another program's JSON without trusting its shape."""

import json
import re
from collections.abc import Iterator
from pathlib import Path


class Fields:
    """A JSON value. Whatever is missing or of the wrong type reads as empty."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __getitem__(self, name: str) -> "Fields":
        return Fields(self.value.get(name) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["Fields"]:
        return map(Fields, self.value if isinstance(self.value, list) else [])

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def mapping(self) -> dict[str, object]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def text(self) -> str:
        return self.value.encode(errors="replace").decode() if isinstance(self.value, str) else ""

    @property
    def number(self) -> float:
        return self.value if isinstance(self.value, int | float) and 0 < self.value < 1e15 else 0

    @property
    def integer(self) -> int:
        return int(self.number)

    @property
    def content(self) -> str:
        """A string, or the text of a list of content blocks."""
        return self.text or "\n".join(filter(None, (block["text"].text for block in self)))


def parse_json(text: str) -> Fields:
    try:
        return Fields(json.loads(text))  # unlike msgspec, it accepts the half characters that JavaScript prints
    except (ValueError, RecursionError):
        return Fields(None)


def text_in(path: Path, limit: int = -1) -> str:
    """Empty when the file cannot be read."""
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(limit)
    except OSError:
        return ""


def json_in(path: Path) -> Fields:
    """Of a settings file, which may have lines of comment."""
    return parse_json(re.sub(r"(?m)^[ \t]*//.*", "", text_in(path)))
