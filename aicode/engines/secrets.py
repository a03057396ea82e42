"""Keeps the keys in the environment out of everything that is stored."""

import re
from collections.abc import Callable
from typing import Any

from aicode.config.key_variables import Keys

_MARKER = re.compile(r"\[redacted:(\w+)\]")


class Secrets(Keys):
    def hide(self, data: Any) -> Any:
        return _map_text(data, self.hide_in) if self._values else data

    def reveal(self, data: Any) -> Any:
        """For what the user wrote, which must reach the agent as written. Never for what an agent wrote."""
        return _map_text(data, lambda text: _MARKER.sub(lambda found: self._values.get(found[1], found[0]), text))

    def split(self, text: str) -> tuple[str, str]:
        """A stream's text so far: what can be stored, and an ending that may turn out to begin a key."""
        text = self.hide_in(text)
        sizes = (size for key in self._values.values() for size in range(1, len(key)) if text.endswith(key[:size]))
        cut = len(text) - max(sizes, default=0)
        return text[:cut], text[cut:]


def _map_text(data: Any, change: Callable[[str], str]) -> Any:
    if isinstance(data, str):
        return change(data)
    if isinstance(data, list | tuple):
        return [_map_text(item, change) for item in data]
    if isinstance(data, dict):
        return {change(key): _map_text(item, change) for key, item in data.items()}
    return data
