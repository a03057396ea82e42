"""Sets, removes and moves the settings in a config file's text, by their full keys."""

from pathlib import Path
from typing import Any

from aicode.config import splicing
from aicode.config.document import ConfigError, Document, Key, dotted
from aicode.config.outline import Span, outline
from aicode.config.shapes import shape_at
from aicode.config.spelling import dig, in_full, written
from aicode.config.yaml_text import block
from aicode.errors import UsageError


def put(path: Path, text: str, key: Key, value: Any) -> str:
    """One past the end of a list adds to it."""
    data = Document.parse(path, text).data
    spelt, too_short = written(data, key)
    if too_short:
        return put(path, _lengthen(text, data, *too_short), key, value)
    return _checked(path, _put(text, data, spelt, value), key, value)


def remove(path: Path, text: str, key: Key) -> str:
    data = Document.parse(path, text).data
    spelt, holder = written(data, key).key, dig(in_full(data), key[:-1])
    if dig(in_full(data), key) is None:
        return text
    spans = _spans(text, spelt)
    if len(spans) <= len(spelt):
        raise _too_intricate(key)
    if isinstance(holder, list):
        rest = [item for index, item in enumerate(holder) if index != key[-1]]
        edited = splicing.delete(text, *spans[-2:]) if rest else put(path, text, key[:-1], [])
        return _checked(path, edited, key[:-1], rest)
    while len(spans) > 2 and _goes_with_its_last_entry(text, *spans[-3:-1]):
        spans.pop()
    if len(spans[-2].entries) == 1 and len(spans) > 2 and spans[-3].kind is list:
        return _checked(path, splicing.replace(text, spans[-3], spans[-2], {}), key, None)
    return _checked(path, splicing.delete(text, *spans[-2:]), key, None)


def swap(path: Path, text: str, key: Key, index: int) -> str:
    """That item of a list, and the next."""
    data = Document.parse(path, text).data
    spelt, items = written(data, (*key, index)).key[:-1], dig(in_full(data), key)
    items[index : index + 2] = items[index + 1], items[index]
    spans = _spans(text, spelt)
    if len(spans) <= len(spelt) or spans[-1].kind is not list:
        return put(path, text, key, items)
    pair = spans[-1].entries[index], spans[-1].entries[index + 1]
    return _checked(path, splicing.swap(text, spans[-1], *pair), key, items)


def _put(text: str, data: dict[str, Any], key: Key, value: Any) -> str:
    spans = _spans(text, key)
    if not spans or spans[0].null:
        before = text[: spans[0].start] + text[spans[0].end :] if spans else text
        return "\n".join([*before.splitlines(), *block(_with(None, key, value)), ""])
    last, depth = spans[-1], len(spans) - 1
    if depth < len(key) and last.kind is not str and (last.entries or not depth or not last.flow):
        if isinstance(key[depth], int) != (last.kind is list):
            due = "mapping" if last.kind is list else "list"
            raise UsageError(f"{dotted(key[:depth])} should be a {due}. Mend that in the YAML first.")
        inherited = dig(data, key[: depth + 1])
        return splicing.insert(text, last, key[depth], _with(inherited, key[depth + 1 :], value))
    return splicing.replace(text, spans[-2], last, _with(dig(data, key[:depth]), key[depth:], value))


def _lengthen(text: str, data: dict[str, Any], key: Key, long: Any) -> str:
    spans = _spans(text, key)
    if len(spans) > len(key) and not spans[-1].flow:
        return splicing.nest(text, spans[-1], next(iter(long)))
    return _put(text, data, key, long)


def _spans(text: str, key: Key) -> list[Span]:
    """From the top, as far as the text spells the key out."""
    spans = [top] if (top := outline(text)) else []
    for part in key:
        if not spans or part not in spans[-1].entries:
            break
        spans.append(spans[-1].entries[part])
    return spans


def _with(data: Any, key: Key, value: Any) -> Any:
    if not key:
        return value
    part, item = key[0], _with(dig(data, key[:1]), key[1:], value)
    if isinstance(part, int):
        items = data if isinstance(data, list) else []
        return [*items[:part], item, *items[part + 1 :]]
    return (data if isinstance(data, dict) else {}) | {part: item}


def _goes_with_its_last_entry(text: str, parent: Span, span: Span) -> bool:
    """A mapping that would be left empty, unless a comment or an anchor would be lost with it."""
    if len(span.entries) > 1 or parent.kind is list or span.anchor:
        return False
    return "#" not in text[span.head : next(iter(span.entries.values())).head]


def _checked(path: Path, text: str, key: Key, value: Any) -> str:
    """YAML has many corners, so every change is read back."""
    try:
        found = dig(in_full(Document.parse(path, text).data), key)
    except ConfigError:
        raise _too_intricate(key) from None
    if _as_text(found) != _as_text(in_full(value, shape_at(key))):
        raise _too_intricate(key)
    return text


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _as_text(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_as_text, value))
    return value if value is None else str(value).lower().removesuffix(".0")


def _too_intricate(key: Key) -> UsageError:
    return UsageError(f"{dotted(key)} is tied to an anchor, or written in a rare way. Change it in the YAML.")
