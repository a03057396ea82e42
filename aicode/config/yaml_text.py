"""Values as YAML, in the style of the manual."""

import json
import re
from typing import Any

NULLS = ("", "~", "null", "Null", "NULL")
_PLAIN = re.compile(r"(?:[^\W\d]|\.{0,2}/)(?:[^:#]|(?<! )#|:(?! |$))*(?<! )")
_MEANS_MORE = {"true", "false", "yes", "no", "on", "off", "null"}


def inline(value: Any, *, in_brackets: bool = False, quoted: bool = False) -> str:
    """On one line."""
    if isinstance(value, dict):
        pairs = (f"{inline(k, in_brackets=True)}: {inline(v, in_brackets=True)}" for k, v in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(inline(item, in_brackets=True) for item in value) + "]"
    if not isinstance(value, str):
        return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)
    unsafe = value.lower() in _MEANS_MORE or (in_brackets and re.search(r"[][{},:?]", value))
    if _PLAIN.fullmatch(value) and value.isprintable() and not (quoted or unsafe):
        return value
    return '"' + "".join(_escaped(character) for character in value) + '"'


def is_block(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


def block(value: Any, indent: int = 0) -> list[str]:
    """The lines of a mapping or a list. An item of a list takes one."""
    if isinstance(value, list):
        return [f"{' ' * indent}- {inline(item)}" for item in value]
    lines = []
    for name, item in value.items():
        head = f"{' ' * indent}{inline(name)}:"
        lines += [head, *block(item, indent + 2)] if is_block(item) else [f"{head} {inline(item)}"]
    return lines


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() else character.encode("unicode_escape").decode()
