"""Replies that aicode reads: the shape of each, and what an agent is told when its reply does not fit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from aicode.engines.agents.replies import last_fit
from aicode.text import clip

T = TypeVar("T")
Schema = Mapping[str, Any]
TEXT: Schema = {"type": "string"}


def record(**fields: Schema) -> Schema:
    """In the strict form that Codex needs: every key required, and no other allowed."""
    return {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}


def list_of(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def one_of(*words: str) -> Schema:
    return {"type": "string", "enum": list(words)}


@dataclass(frozen=True)
class Form(Generic[T]):
    shape: type[T]
    schema: Schema
    reminder: str
    """Says what is wanted, after a reply that holds nothing of this shape."""
    problem: Callable[[T], str] = lambda _: ""
    """Why a value of the right shape will not do."""
    tries: int = 2

    def read(self, text: str) -> T | None:
        value = last_fit(text, self.shape)
        return None if value is None or self.problem(value) else value

    def complaint(self, text: str) -> str:
        value = last_fit(text, self.shape)
        return self.reminder if value is None else self.problem(value)

    def ask_again(self, text: str) -> str:
        if last_fit(text, self.shape) is None:
            return f"\n{self.reminder}\n"
        quoted = f"<your-reply>\n{clip(text, 20_000)}\n</your-reply>"
        return f"\n{quoted}\nThat cannot be used. {self.complaint(text)} Reply with the whole JSON object, mended.\n"
