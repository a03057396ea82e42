"""How much a server takes on."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 4 * 2**20
    per_second: float = 200
    burst: int = 1000
    at_once: int = 100
    """Requests, streams and websockets that are open."""


class Bucket:
    """Allows a burst, and then a steady rate."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._left, self._at = limits, float(limits.burst), time.monotonic()

    def take(self) -> bool:
        now = time.monotonic()
        self._left, self._at = min(self._limits.burst, self._left + (now - self._at) * self._limits.per_second), now
        if enough := self._left >= 1:
            self._left -= 1
        return enough
