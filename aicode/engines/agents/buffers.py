"""Holding output of any size in bounded memory and linear time."""

from collections import deque
from collections.abc import Iterator


class Lines:
    """Joins fragments into lines. Of a line longer than `limit`, only that much is kept."""

    def __init__(self, limit: int) -> None:
        self._limit = self._room = limit
        self._parts: list[str] = []

    def feed(self, text: str) -> Iterator[str]:
        *finished, rest = text.split("\n")
        for part in finished:
            line = "".join([*self._parts, part[: self._room]]).strip("\r")
            self._parts, self._room = [], self._limit
            if line:
                yield line
        if kept := rest[: self._room]:
            self._parts.append(kept)
            self._room -= len(kept)


class Tail:
    """The last `limit` characters of all that was added."""

    def __init__(self, limit: int) -> None:
        self._limit, self._size = limit, 0
        self._parts: deque[str] = deque()

    def add(self, text: str) -> None:
        if text := text[-self._limit :]:
            self._parts.append(text)
            self._size += len(text)
            while self._size - len(self._parts[0]) >= self._limit:
                self._size -= len(self._parts.popleft())

    def __str__(self) -> str:
        return "".join(self._parts)[-self._limit :]
