"""Reads another program's JSON without trusting its shape."""

from collections.abc import Iterator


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
