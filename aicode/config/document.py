"""A YAML file as plain data that remembers the line of every key.

Scalars stay strings and the schema converts them, so `run: true` is a command and `enabled: no` is a boolean.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from aicode.config.files import read_text
from aicode.errors import UsageError
from aicode.text import one_line

Key = tuple[str | int, ...]
MAX_BYTES = 256 * 1024
MAX_VALUES = 50_000
MAX_DEPTH = 20


@dataclass
class Document:
    path: Path
    data: dict[str, Any] = field(default_factory=dict)
    lines: dict[Key, int] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Document":
        document, text = cls(path), read_text(path, MAX_BYTES)
        try:
            top = YAML(typ="safe", pure=True).compose(text)
        except MarkedYAMLError as error:
            raise UsageError(_syntax_message(path, text, error)) from None
        except (YAMLError, RecursionError) as error:
            raise UsageError(f"{path}: not valid YAML: {one_line(str(error), 120)}") from None
        if isinstance(top, MappingNode):
            document.data = document._mapping(top, ())
        elif top is not None and not _is_empty(top):
            raise UsageError(f"{path}:1: expected sections such as `agents:` and `checks:`.")
        return document

    def locate(self, key: Sequence[str | int]) -> Key:
        """As much of `key` as this file spells out. Short forms leave parts of it unwritten."""
        found: Key = ()
        for part in key:
            if (*found, part) in self.lines:
                found += (part,)
        return found

    def _value(self, node: Node, key: Key) -> Any:
        if len(self.lines) > MAX_VALUES or len(key) > MAX_DEPTH:
            raise UsageError(f"{self.path}: too many values, or nested too deeply. Check its aliases (`*name`).")
        if isinstance(node, MappingNode):
            return self._mapping(node, key)
        if isinstance(node, SequenceNode):
            items = [item for item in node.value if not _is_empty(item)]
            self.lines |= {(*key, index): item.start_mark.line + 1 for index, item in enumerate(items)}
            return [self._value(item, (*key, index)) for index, item in enumerate(items)]
        return node.value

    def _mapping(self, node: MappingNode, key: Key) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        seen: dict[str, int] = {}
        for name_node, value in node.value:
            name, line = name_node.value, name_node.start_mark.line + 1
            if not isinstance(name_node, ScalarNode):
                raise UsageError(f"{self.path}:{line}: a key must be a plain name. Put this value in quotes.")
            if name in seen:
                raise UsageError(
                    f"{self.path}:{line}: {dotted((*key, name))}: repeats the key on line {seen[name]}. Keep one."
                )
            seen[name] = self.lines[*key, name] = line
            if name == "<<":
                inherited = self._inherited(value, (*key, name))
            elif not _is_empty(value):
                own[name] = self._value(value, (*key, name))
        return inherited | own

    def _inherited(self, node: Node, key: Key) -> dict[str, Any]:
        value = self._value(node, key)
        sources = value if isinstance(value, list) else [value]
        if not all(isinstance(source, dict) for source in sources):
            raise UsageError(f"{self.path}:{self.lines[key]}: `<<` needs a mapping, such as `*defaults`.")
        return {name: item for source in reversed(sources) for name, item in source.items()}


def dotted(key: Sequence[str | int]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")


def _is_empty(node: Node) -> bool:
    return str(node.tag).endswith(":null")


def _syntax_message(path: Path, text: str, error: MarkedYAMLError) -> str:
    mark = error.problem_mark or error.context_mark
    line = "".join(text.splitlines()[mark.line : mark.line + 1])
    fix = "Use spaces, not tabs." if "\t" in line else "Check the indentation, and quote values that hold `:` or `#`."
    return f"{path}:{mark.line + 1}: not valid YAML: {error.problem}. {fix}"
