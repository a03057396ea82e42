"""A tool is an async function: its docstring, its annotated parameters and the struct that it returns describe it."""

import inspect
import json
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, get_args, get_origin

import msgspec

from aicode.errors import AicodeError, UsageError, explain, suggest
from aicode.text import one_line

Json = dict[str, Any]
Function = Callable[..., Awaitable[msgspec.Struct]]


@dataclass(frozen=True)
class Tool:
    function: Function
    """Its first parameter is whatever the server calls it with. The others are the client's."""
    read_only: bool = True
    destructive: bool = False
    open_world: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def listing(self) -> Json:
        """As MCP's `tools/list` has it."""
        hints = {"readOnlyHint": self.read_only, "destructiveHint": self.destructive, "openWorldHint": self.open_world}
        return {
            "name": self.name,
            "description": " ".join((self.function.__doc__ or "").split()),
            "inputSchema": _schema(self._arguments),
            "outputSchema": _schema(inspect.signature(self.function).return_annotation),
            "annotations": hints,
        }

    async def call(self, subject: object, arguments: Mapping[str, Any]) -> msgspec.Struct:
        names = self._arguments.__struct_fields__
        if unknown := next((name for name in arguments if name not in names), None):
            fix = suggest(unknown, names) if names else "It takes none."
            raise UsageError(f"{self.name} has no argument '{one_line(unknown)}'. {fix}")
        # Models send null for what they mean to leave out, and "5" for 5.
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            values = msgspec.convert(given, self._arguments, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"The arguments of {self.name} do not fit its schema: {error}.") from None
        return await self.function(subject, **msgspec.structs.asdict(values))

    @cached_property
    def _arguments(self) -> type[msgspec.Struct]:
        fields: list[Any] = [
            (each.name, _described(each.annotation), *[each.default] * (each.default is not each.empty))
            for each in list(inspect.signature(self.function).parameters.values())[1:]
        ]
        return msgspec.defstruct(self.name, fields, kw_only=True, forbid_unknown_fields=True)


async def answer(tools: Iterable[Tool], subject: object, name: str, arguments: Mapping[str, Any]) -> Json:
    """As MCP's `tools/call` has it. A failure is a result too, so that the model can read it."""
    known = {tool.name: tool for tool in tools}
    try:
        if name not in known:
            raise UsageError(f"There is no tool '{one_line(name)}' here. {suggest(name, known)}")
        data = msgspec.to_builtins(await known[name].call(subject, arguments))
    except (AicodeError, OSError) as error:
        return {"content": [_text(explain(error))], "isError": True}
    text = _text(json.dumps(data, ensure_ascii=False, separators=(",", ":")))
    return {"content": [text], "structuredContent": json.loads(text["text"])}


def _text(text: str) -> Json:
    return {"type": "text", "text": text.encode(errors="replace").decode()}  # a file's name need not be UTF-8


def _described(annotation: Any) -> Any:
    if get_origin(annotation) is not Annotated:
        return annotation
    kind, *notes = get_args(annotation)
    return Annotated[kind, *(msgspec.Meta(description=note) if isinstance(note, str) else note for note in notes)]


def _schema(shape: type) -> Json:
    """With no references, which not every model's API follows."""
    (top,), parts = msgspec.json.schema_components([shape], ref_template="{name}")

    def whole(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(whole, value))
        if not isinstance(value, dict):
            return value
        part = {key: each for key, each in parts.get(value.get("$ref", ""), {}).items() if key != "title"}
        schema = {key: whole(each) for key, each in (part | value).items() if key != "$ref"}
        return schema | {"type": "string"} if "enum" in schema else schema

    schema: Json = whole(top)
    return schema
