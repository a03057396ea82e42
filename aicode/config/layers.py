"""Merges the configuration files, and traces any value back to its file and line."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from aicode.config.document import Document, Key, dotted
from aicode.config.schema import Config
from aicode.config.section import NoEffect
from aicode.errors import UsageError, suggest

_PROBLEMS = {
    "missing": "is required. Add it.",
    "model_type": "should be a mapping of keys to values.",
    "dict_type": "should be a mapping of names to values.",
    "list_type": "should be a list, with `- ` before each item.",
    "string_type": "should be text. Put it in quotes.",
    "string_too_short": "should not be empty.",
    "string_pattern_mismatch": "should not hold a NUL character.",
    "too_short": "should not be empty.",
    "int_parsing": "should be a whole number.",
    "float_parsing": "should be a plain number, with no unit.",
    "bool_parsing": "should be true or false.",
}


class Layers:
    """Later files win. Mappings merge key by key; lists and workflows are replaced whole."""

    def __init__(self, files: Sequence[Path]) -> None:
        self.documents = [Document.read(path) for path in files]
        merged: dict[str, Any] = {}
        for document in self.documents:
            merged = _merge(merged, document.data, ())
        try:
            self.config = Config.model_validate(merged)
        except ValidationError as error:
            raise self.error(*_explain(error.errors()[0])) from None

    def where(self, key: Key) -> str:
        document = max(reversed(self.documents), key=lambda document: len(document.locate(key)))
        found = document.locate(key)
        shown = found if key[-1] in found else (*found, key[-1])
        return f"{document.path}:{document.lines.get(found, 1)}: {dotted(shown)}"

    def error(self, key: Key, problem: str) -> UsageError:
        return UsageError(f"{self.where(key)}: {problem}")

    def files_setting(self, *key: str) -> list[Path]:
        return [document.path for document in self.documents if key in document.lines]

    def agent_references(self) -> Iterator[tuple[Key, str]]:
        for name, workflow in self.config.workflows.items():
            for index, step in enumerate(workflow.steps):
                for role, agent in (("agent", step.agent), ("fallback", step.fallback)):
                    if agent:
                        yield ("workflows", name, "steps", index, role), agent
        for name, spare in self.config.settings.fallback.map.items():
            for agent in (name, spare):
                yield ("settings", "fallback", "map", name), agent

    def without_effect(self) -> list[str]:
        return [f"{self.where(key)}: has no effect." for key in _ignored_keys(self.config, ())]


def _merge(old: Any, new: Any, key: Key) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)) or key[:-1] == ("workflows",):
        return new
    return old | {name: _merge(old.get(name), value, (*key, name)) for name, value in new.items()}


def _explain(error: ErrorDetails) -> tuple[Key, str]:
    key, context = error["loc"], error.get("ctx", {})
    match error["type"]:
        case "unknown_key":
            return (*key, context["key"]), error["msg"]
        case "value_error":
            return key, str(context["error"])
        case "literal_error":
            choices = re.findall("'(.*?)'", context["expected"])
            return key, f"'{error['input']}' is not valid here. {suggest(str(error['input']), choices)}"
    return key, _PROBLEMS.get(error["type"], error["msg"].removeprefix("Input ") + ".")


def _ignored_keys(value: object, key: Key) -> Iterator[Key]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _ignored_keys(item, (*key, name))
    elif isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            if NoEffect not in field.metadata:
                yield from _ignored_keys(getattr(value, name), (*key, name))
            elif name in value.model_fields_set:
                yield (*key, name)
