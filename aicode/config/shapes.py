"""What the models say of each setting, in the terms that forms and commands need."""

import ast
import inspect
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from aicode.config.document import Key
from aicode.config.schema import Config
from aicode.config.section import NoEffect, Section

Kind = Literal["section", "mapping", "list", "choice", "flag", "number", "text"]
_KINDS: dict[object, Kind] = {
    dict: "mapping", list: "list", tuple: "list", Literal: "choice", bool: "flag", int: "number", float: "number",
}  # fmt: skip


@dataclass(eq=False)
class Shape:
    type: Any
    """Without its constraints, and without None."""
    default: Any = None
    owner: tuple["type[Section]", str] | None = None
    """The model and the field, if it is one."""
    no_effect: bool = False

    @cached_property
    def kind(self) -> Kind:
        if inspect.isclass(self.type) and issubclass(self.type, Section):
            return "section"
        return _KINDS.get(get_origin(self.type) or self.type, "text")

    @property
    def is_plain(self) -> bool:
        return self.kind not in ("section", "mapping", "list")

    @property
    def help(self) -> str:
        if self.no_effect:
            return "This has no effect. It is accepted so that older files load."
        return docstring(*self.owner) if self.owner else ""

    @property
    def choices(self) -> list[str]:
        return ["true", "false"] if self.kind == "flag" else list(map(str, get_args(self.type))) * self.is_plain

    @cached_property
    def fields(self) -> dict[str, "Shape"]:
        return {
            name: Shape(
                _bare(field.annotation),
                None if field.is_required() else field.get_default(call_default_factory=True),
                (self.type, name),
                NoEffect in field.metadata,
            )
            for name, field in (self.type.model_fields if self.kind == "section" else {}).items()
        }

    @cached_property
    def item(self) -> "Shape":
        """Of a list or a mapping."""
        return Shape(_bare(get_args(self.type)[self.kind == "mapping"]))

    def child(self, part: str | int) -> "Shape | None":
        if self.kind == "section":
            return self.fields.get(str(part))
        return self.item if self.kind == ("list" if isinstance(part, int) else "mapping") else None

    def name(self, spelt: str) -> str:
        """What a mapping makes of one of its keys."""
        if self.kind == "mapping" and (names := get_args(self.type)[0]) is not str:
            with suppress(ValidationError):
                return str(_adapter(names).validate_python(spelt))
        return spelt

    def typed(self, text: str) -> Any:
        """The number, boolean or choice, where the text is one and one is due."""
        if self.kind == "choice" and text.strip().lower() in self.choices:
            return text.strip().lower()
        kinds: dict[str, list[Any]] = {"flag": [bool], "number": [int, float]}
        for kind in kinds.get(self.kind, []):
            with suppress(ValidationError):
                return _adapter(kind).validate_python(text.strip())
        return text


ROOT = Shape(Config)


def shape_at(key: Key) -> Shape | None:
    shape: Shape | None = ROOT
    for part in key:
        shape = shape and shape.child(part)
    return shape


def docstring(model: type[Section], field: str) -> str:
    """Read here when asked for, since pydantic's own reading would slow every start."""
    found = (_docstrings(base.__module__).get((base.__name__, field)) for base in model.__mro__[:-3])
    return model.model_fields[field].description or next(filter(None, found), "")


@cache
def _docstrings(module: str) -> dict[tuple[str, str], str]:
    found = {}
    for model in ast.parse(inspect.getsource(sys.modules[module])).body:
        if isinstance(model, ast.ClassDef):
            for pair in pairwise(model.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        found[model.name, name] = " ".join(text.split())
    return found


def _bare(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        return _bare(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        kinds = [each for each in get_args(annotation) if each is not NoneType]
        return _bare(kinds[0]) if len(kinds) == 1 else str
    return annotation


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
