"""The settings as a JSON Schema, for editors. It is made from the models, so it is always current."""

from collections.abc import Iterator
from typing import Any

from aicode.config.actions import ACTIONS
from aicode.config.schema import Config
from aicode.config.shapes import ROOT, Shape

_EMPTY, _DEPRECATED = {"type": "null"}, {"deprecated": True}


def json_schema() -> dict[str, Any]:
    schema = Config.model_json_schema()
    definitions = schema.pop("$defs")
    keys = schema["properties"]["keys"]
    each = keys["additionalProperties"]
    keys["properties"] = {name: each | {"description": action.help} for name, action in ACTIONS.items()}
    keys["additionalProperties"] = False
    for name, shape in {shape.type.__name__: shape for shape in _sections(ROOT)}.items():
        definitions[name] = _as_written(shape, schema if shape is ROOT else definitions[name])
    top = definitions.pop("Config") | {"title": "aicode settings", "type": ["object", "null"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **top, "$defs": definitions}


def _sections(shape: Shape) -> Iterator[Shape]:
    if shape.kind == "section":
        yield shape
    if not shape.is_plain:
        for child in shape.fields.values() if shape.kind == "section" else [shape.item]:
            yield from _sections(child)


def _as_written(shape: Shape, schema: dict[str, Any]) -> dict[str, Any]:
    """With its help, its short forms, and room for keys that are left empty."""
    strict = schema["properties"]
    properties = {
        name: {"anyOf": [strict[name], _EMPTY], "description": field.help} | (_DEPRECATED if field.no_effect else {})
        for name, field in shape.fields.items()
    }
    schema, long_form = schema | {"properties": properties}, shape.type.long_form
    if "other" not in long_form({"other": ""}):
        schema["additionalProperties"] = {"type": "string"}
    short = [strict[next(iter(long))] for long in map(long_form, ("", [])) if isinstance(long, dict)]
    return schema if shape is ROOT else {"anyOf": [schema, *short, _EMPTY]}
