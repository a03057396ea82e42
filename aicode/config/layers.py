"""Merges the configuration files, and traces any value back to its file and line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from aicode.config.document import ConfigError, Document, Key, dotted
from aicode.config.paths import PROJECT_FOLDER
from aicode.config.schema import Config
from aicode.config.section import NoEffect
from aicode.config.spelling import written
from aicode.errors import suggest

_MOST_ERRORS = 50
_PROJECT_KEYS = "keys: has no effect in a project's file, unless that is given with -c. Move it to your own."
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

    def __init__(self, files: Sequence[Path | Document]) -> None:
        self.documents = [file if isinstance(file, Document) else Document.read(file) for file in files]
        try:
            self.config = Config.model_validate(merged(document.data for document in self.documents))
        except ValidationError as error:
            first, *others = (self.error(*_explain(each)) for each in error.errors()[:_MOST_ERRORS])
            first.others = others
            raise first from None

    def error(self, key: Key, problem: str) -> ConfigError:
        document = max(reversed(self.documents), key=lambda each: len(each.locate(written(each.data, key).key)))
        key_there = written(document.data, key).key
        found = document.locate(key_there)
        shown = found if key_there[-1] in found else (*found, key[-1])
        return ConfigError(document.path, document.lines.get(found, 1), f"{dotted(shown)}: {problem}", key)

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
        for name, member in self.config.agentic_team.roles.items():
            for role, agent in (("agent", member.agent), ("fallback", member.fallback)):
                if agent:
                    yield ("agentic_team", "roles", name, role), agent

    def without_effect(self) -> list[str]:
        found = [self.error(key, "has no effect.") for key in _ignored_keys(self.config, ())]
        for document in self.documents:
            if document.path.parent.name == PROJECT_FOLDER and "keys" in document.data:
                found.append(ConfigError(document.path, document.lines.get(("keys",), 1), _PROJECT_KEYS))
        return list(map(str, found))


def problem_of(model: type[BaseModel], value: dict[str, Any], field: str) -> str:
    """What is wrong with one field of a section that is not complete yet, if anything."""
    try:
        model.model_validate(value)
    except ValidationError as error:
        return next((problem for key, problem in map(_explain, error.errors()) if key[:1] == (field,)), "")
    return ""


def merged(layers: Iterable[dict[str, Any]]) -> dict[str, Any]:
    return reduce(lambda old, new: _merge(old, new, ()), layers, dict[str, Any]())


def _merge(old: Any, new: Any, key: Key) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)) or key[:-1] == ("workflows",):
        return new
    return old | {name: _merge(old.get(name), value, (*key, name)) for name, value in new.items()}


def _explain(error: ErrorDetails) -> tuple[Key, str]:
    key, context = error["loc"], error.get("ctx", {})
    match error["type"]:
        case "bad_key":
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
