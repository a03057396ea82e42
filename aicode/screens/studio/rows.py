"""The rows of a form. They follow from the models, so a new setting needs no code here."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from aicode.config.document import Key
from aicode.config.shapes import Shape
from aicode.config.spelling import dig
from aicode.config.yaml_text import inline
from aicode.engines.control.config_draft import ConfigDraft

_LONGEST = 300
Role = Literal["value", "entry", "heading", "add"]
"""An entry has a form of its own. The key of an `add` row is that of its list or mapping."""


class Row(NamedTuple):
    role: Role
    key: Key
    shape: Shape
    label: str
    text: str = ""
    source: str = ""
    is_set: bool = False
    is_wrong: bool = False


def rows_of(draft: ConfigDraft, key: Key, shape: Shape, depth: int = 0) -> Iterator[Row]:
    value, indent = dig(draft.data, key), "  " * depth
    if shape.is_plain:
        yield _row(draft, "value", key, shape, indent)
    elif shape.kind == "section":
        value = value if isinstance(value, dict) else {}
        left_out = shape.type.beside_the_point(value)
        for name, field in shape.fields.items():
            if name in value or not (field.no_effect or name in left_out):
                if not field.is_plain:
                    yield _row(draft, "heading", (*key, name), field, indent)
                yield from rows_of(draft, (*key, name), field, depth + (not field.is_plain))
    else:
        for part in entries_of(draft, key, shape):
            yield _row(draft, "value" if shape.item.is_plain else "entry", (*key, part), shape.item, indent)
        if key != ("keys",):
            yield Row("add", key, shape, f"{indent}+ Add")


def entries_of(draft: ConfigDraft, key: Key, shape: Shape) -> list[str | int]:
    value = draft.value(key)
    if shape.kind == "list":
        return list(range(len(value))) if isinstance(value, list | tuple) else []
    return list(value) if isinstance(value, dict) else []


def as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else inline(value)


def _row(draft: ConfigDraft, role: Role, key: Key, shape: Shape, indent: str) -> Row:
    label = indent + (f"{key[-1] + 1}." if isinstance(key[-1], int) else key[-1])
    if key[-2:-1] == ("steps",):
        label += f" {task_of(draft.value(key))}"
    is_wrong = any(problem.key[: len(key)] == key for problem in draft.problems)
    if role == "heading":
        return Row(role, key, shape, label, is_wrong=is_wrong)
    text = _summary(draft, key, shape) if role == "entry" else as_text(draft.value(key))
    if key[-1] == "api_key_env" and is_wrong:
        text = "(not shown, as it may be the key)"
    source, is_set = draft.source(key), bool(draft.setter(key))
    if source == "found" and draft.roster and (found := draft.roster.candidates.get(str(key[1]))) and found.problem:
        source = "built in"
    return Row(role, key, shape, label, draft.secrets.hide(text)[:_LONGEST], source, is_set, is_wrong)


def _summary(draft: ConfigDraft, key: Key, shape: Shape) -> str:
    value = dig(draft.data, key)
    if not isinstance(value, dict):
        return as_text(value)
    if key[0] == "agents" and draft.roster and (candidate := draft.roster.candidates.get(str(key[1]))):
        return candidate.problem.removeprefix("is ") or candidate.agent.whereabouts
    if isinstance(steps := value.get("steps"), list):
        return " → ".join(task_of(step) for step in steps)
    if key[-2] == "steps":
        spare = value.get("fallback")
        return as_text(value.get("agent")) + (f", or {spare}" if spare else "")
    said = (as_text(value.get(name)) for name in shape.type.essentials(value))
    return "switched off" if value.get("enabled") is False else " ".join(said)


def task_of(step: Any) -> str:
    return as_text(dig(step, ("task",)) or dig(step, ("role",)) or "implement")
