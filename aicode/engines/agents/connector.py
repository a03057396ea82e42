"""An MCP server that agents or the router may use."""

import os
import re
import shlex
from collections.abc import Mapping

from msgspec import Struct

OWN_SERVER = "run"
_REFERENCE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


class Connector(Struct, frozen=True, kw_only=True):
    """A program, or an address. In `env` and `headers`, `${NAME}` stands for that variable's value."""

    name: str
    command: list[str] = []
    cwd: str = "/"
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    description: str = ""
    timeout: float = 120
    local: bool = False

    @property
    def alias(self) -> str:
        """Its name in a CLI. It must not be that of one of the user's own servers, or of a tool such as `shell`."""
        return f"aicode-{self.name}"

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(found[1] for found in self._references))

    @property
    def problem(self) -> str:
        unset = [found[1] for found in self._references if found[2] is None and not os.environ.get(found[1])]
        return f"Set {', '.join(unset)} in the environment." if unset else ""

    @staticmethod
    def filled(templates: Mapping[str, str]) -> dict[str, str]:
        def value(found: re.Match[str]) -> str:
            return os.environ.get(found[1], "").strip() or found[2] or ""

        return {name: _REFERENCE.sub(value, template) for name, template in templates.items()}

    @property
    def _references(self) -> list[re.Match[str]]:
        return [found for text in (*self.env.values(), *self.headers.values()) for found in _REFERENCE.finditer(text)]

    def __str__(self) -> str:
        keys = f", given {', '.join(self.variables)}" if self.variables else ""
        return f"{self.name}: {self.url or shlex.join(self.command)}{keys}"
