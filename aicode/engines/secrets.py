"""Keeps the keys in the environment out of everything that is stored."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

_SECRET_NAME = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS)($|_)", re.I)
_MARKER = re.compile(r"\[redacted:(\w+)\]")


class Secrets:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._env, self._values = env, dict[str, str]()
        self.add(name for name in env if _SECRET_NAME.search(name))

    def add(self, names: Iterable[str | None]) -> None:
        """These variables hold keys, whatever they are called."""
        self._values |= {name: value for name in names if name and _is_key(value := self._env.get(name, "").strip())}
        self._longest_first = sorted(self._values.items(), key=lambda item: -len(item[1]))

    def hide(self, data: Any) -> Any:
        return _map_text(data, self._hide) if self._values else data

    def reveal(self, data: Any) -> Any:
        """For what the user wrote, which must reach the agent as written. Never for what an agent wrote."""
        return _map_text(data, lambda text: _MARKER.sub(lambda found: self._values.get(found[1], found[0]), text))

    def split(self, text: str) -> tuple[str, str]:
        """A stream's text so far: what can be stored, and an ending that may turn out to begin a key."""
        text = self._hide(text)
        sizes = (size for key in self._values.values() for size in range(1, len(key)) if text.endswith(key[:size]))
        cut = len(text) - max(sizes, default=0)
        return text[:cut], text[cut:]

    def _hide(self, text: str) -> str:
        for name, value in self._longest_first:
            text = text.replace(value, f"[redacted:{name}]")
        return text


def _is_key(value: str) -> bool:
    """A path or a common word is no key, and hiding it would garble the record."""
    return len(value) >= (16 if value.isalpha() else 8) and not value.startswith(("/", "~"))


def _map_text(data: Any, change: Callable[[str], str]) -> Any:
    if isinstance(data, str):
        return change(data)
    if isinstance(data, list | tuple):
        return [_map_text(item, change) for item in data]
    if isinstance(data, dict):
        return {change(key): _map_text(item, change) for key, item in data.items()}
    return data
