"""Reads the text files that users write."""

from pathlib import Path
from typing import BinaryIO

from aicode.errors import UsageError

MAX_CONFIG_BYTES = 256 * 1024


class NotText(UsageError):
    PROBLEM = "this is not UTF-8 text. Save it as UTF-8."

    def __init__(self, name: str, line: int) -> None:
        super().__init__(f"{name}:{line}: {self.PROBLEM}")
        self.line = line


def read_text(path: Path, limit: int) -> str:
    try:
        with path.open("rb") as file:
            return read_stream(file, str(path), limit)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def read_stream(stream: BinaryIO, name: str, limit: int) -> str:
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise UsageError(f"{name} is larger than the limit of {limit:,} bytes. Shorten it.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise NotText(name, data.count(b"\n", 0, error.start) + 1) from None
