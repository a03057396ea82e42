"""Reads a theme of the user's own: a built-in one as its `base`, and the colours that differ."""

import re
from collections.abc import Mapping
from pathlib import Path

from aicode.config.document import ConfigError, Document
from aicode.errors import UsageError, suggest
from aicode.text import one_line

_COLOUR = re.compile(r"#?([0-9a-f]{6}|[0-9a-f]{3})")
_HOW = 'Write one such as "#7aa9f7", in quotes, since # begins a comment.'


def read_theme(path: Path, bases: Mapping[str, dict[str, str]]) -> tuple[str, dict[str, str]]:
    """The name of its base, and all its colours."""
    try:
        document = Document.read(path)
    except ConfigError as error:
        if error.problem.startswith("expected sections"):
            raise UsageError(f'{path}:1: expected lines such as `focus: "#7aa9f7"`.') from None
        raise
    base, colours = "dark", dict[str, str]()
    for key, line in ((key[0], line) for key, line in document.lines.items() if len(key) == 1):
        name, value = str(key).lower().replace("_", "-"), str(document.data.get(str(key), "")).strip().lower()
        if name == "base" and value in bases:
            base = value
        elif name == "base":
            raise ConfigError(path, line, f"base: '{one_line(value, 40)}' is no base. {suggest(value, bases)}")
        elif name not in bases[base]:
            raise ConfigError(path, line, f"{one_line(name, 40)}: unknown. {suggest(name, ['base', *bases[base]])}")
        elif found := _COLOUR.fullmatch(value):
            colours[name] = "#" + (found[1] if len(found[1]) == 6 else "".join(digit * 2 for digit in found[1]))
        else:
            problem = f"'{one_line(value, 40)}' is not a colour" if value else "has no colour"
            raise ConfigError(path, line, f"{name}: {problem}. {_HOW}")
    return base, bases[base] | colours
