"""The keys in the environment."""

import re
from collections.abc import Iterable, Mapping

_SECRET_NAME = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS)($|_)", re.I)


class Keys:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._env, self._values = env, dict[str, str]()
        self.add(name for name in env if _SECRET_NAME.search(name))

    def add(self, names: Iterable[str | None]) -> None:
        """These variables hold keys, whatever they are called."""
        self._values |= {name: value for name in names if name and _is_key(value := self._env.get(name, "").strip())}
        self._longest_first = sorted(self._values.items(), key=lambda item: -len(item[1]))

    def hide_in(self, text: str) -> str:
        for name, value in self._longest_first:
            text = text.replace(value, f"[redacted:{name}]")
        return text


def _is_key(value: str) -> bool:
    """A path or a common word is no key, and hiding it would garble the record."""
    return len(value) >= (16 if value.isalpha() else 8) and not value.startswith(("/", "~"))
