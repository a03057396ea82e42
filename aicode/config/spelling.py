"""Between a setting's one full key and the ways that files spell it: short forms, and names in any case."""

import re
from typing import Any, NamedTuple

from aicode.config.document import Key, dotted
from aicode.config.shapes import ROOT, Shape
from aicode.errors import UsageError, suggest


class Spelling(NamedTuple):
    key: Key
    too_short: tuple[Key, Any] | None = None
    """A short form on the way that has no room for the key: where it is, and its long form."""


def dig(data: Any, key: Key) -> Any:
    """None where there is nothing."""
    for part in key:
        if isinstance(data, list) and isinstance(part, int):
            data = data[part] if part < len(data) else None
        else:
            data = data.get(part) if isinstance(data, dict) else None
    return data


def in_full(value: Any, shape: Shape | None = ROOT) -> Any:
    """With every short form written out, and numbers and booleans as such. What is wrong is left as it is."""
    if shape is None:
        return value
    value = _long_form(shape, value)
    if isinstance(value, dict):
        return {shape.name(name): in_full(item, shape.child(name)) for name, item in value.items()}
    if isinstance(value, list):
        return [in_full(item, shape.child(0)) for item in value]
    return shape.typed(value) if isinstance(value, str) else value


def written(data: Any, key: Key) -> Spelling:
    """Where the key is, or would go, in a file that holds `data`."""
    shape: Shape | None = ROOT
    found: Key = ()
    for at, part in enumerate(key):
        if shape is None or data is None:
            return Spelling((*found, *key[at:]))
        long = _long_form(shape, data)
        if type(long) is not type(data):
            if dig(long, (part,)) is not data:
                return Spelling((*found, *key[at:]), (found, long))
        elif not _is_written_flat(data, long, key[at : at + 2]):
            names = data if isinstance(data, dict) and part not in data else ()
            spelt = next((name for name in names if shape.name(name) == shape.name(str(part))), part)
            found, data = (*found, spelt), dig(data, (spelt,))
        shape = shape.child(part)
    return Spelling(found)


def parse_key(text: str) -> Key:
    """From `checks[0].run` or `checks.0.run`. A name with a dot in it goes in quotes or brackets."""
    key: Key = ()
    shape = ROOT
    for part in (match[match.lastindex or 0] for match in re.finditer(r'\[([^]]+)\]|"([^"]+)"|[^.[]+', text)):
        if part not in shape.fields and part.isdecimal() and "steps" in shape.fields:
            key, shape = (*key, "steps"), shape.fields["steps"]
        name = int(part) if shape.kind == "list" and part.isdecimal() else shape.name(part)
        if not (child := shape.child(name)):
            kinds = {"section": suggest(part, shape.fields), "list": "It is a list: give a number, from 0."}
            raise UsageError(f"{dotted((*key, part))}: unknown key. {kinds.get(shape.kind, 'It is past a value.')}")
        key, shape = (*key, name), child
    return key


def _long_form(shape: Shape, value: Any) -> Any:
    if shape.kind == "section":
        return shape.type.long_form(value)
    return [value] if shape.kind == "list" and shape.item.is_plain and isinstance(value, str) else value


def _is_written_flat(data: Any, long: Any, pair: Key) -> bool:
    """As `fallback: {a: b}` stands for `fallback: {map: {a: b}}`."""
    return len(pair) == 2 and dig(data, pair) is None and dig(long, pair) is not None
