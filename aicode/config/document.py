"""A YAML file as plain data that remembers the line of every key.

Scalars stay strings and the schema converts them, so `run: true` is a command and `enabled: no` is a boolean.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from aicode.config.files import MAX_CONFIG_BYTES, NotText, read_text
from aicode.errors import UsageError
from aicode.text import one_line

Key = tuple[str | int, ...]
MAX_VALUES = 50_000
MAX_DEPTH = 20
_SURROGATE = re.compile("[\ud800-\udfff]")


class ConfigError(UsageError):
    """A mistake at a line of a config file."""

    def __init__(self, path: Path, line: int, problem: str, key: Key = ()) -> None:
        super().__init__(f"{path}:{line}: {problem}")
        self.path, self.line, self.problem, self.key = path, line, problem, key
        self.others: list[ConfigError] = []
        """Those that were found with it."""


@dataclass
class Document:
    path: Path
    data: dict[str, Any] = field(default_factory=dict)
    lines: dict[Key, int] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Document":
        try:
            return cls.parse(path, read_text(path, MAX_CONFIG_BYTES))
        except NotText as error:
            raise ConfigError(path, error.line, error.PROBLEM) from None

    @classmethod
    @lru_cache(16)
    def parse(cls, path: Path, text: str) -> "Document":
        """The result is shared, and so must not be changed."""
        document = cls(path)
        try:
            top = YAML(typ="safe", pure=True).compose(text)
        except MarkedYAMLError as error:
            raise _syntax_error(path, text, error) from None
        except (YAMLError, RecursionError, AssertionError, ValueError) as error:
            line = text.count("\n", 0, getattr(error, "position", 0)) + 1
            cause = one_line(str(error).partition("\n")[0], 120)
            raise ConfigError(path, line, f"not valid YAML: {cause}.") from None
        if isinstance(top, MappingNode):
            document.data = document._mapping(top, ())
        elif top is not None and not _is_empty(top):
            raise ConfigError(path, 1, "expected sections such as `agents:` and `checks:`.")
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
            raise ConfigError(self.path, 1, "too many values, or nested too deeply. Check its aliases (`*name`).")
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
            if not isinstance(name_node, ScalarNode) or _SURROGATE.search(name):
                raise ConfigError(self.path, line, "a key must be a plain name. Put this value in quotes.")
            if name in seen:
                raise ConfigError(
                    self.path, line, f"{dotted((*key, name))}: repeats the key on line {seen[name]}. Keep one."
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
            raise ConfigError(self.path, self.lines[key], "`<<` needs a mapping, such as `*defaults`.")
        return {name: item for source in reversed(sources) for name, item in source.items()}


def dotted(key: Sequence[str | int]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")


def _is_empty(node: Node) -> bool:
    return str(node.tag).endswith(":null")


def _syntax_error(path: Path, text: str, error: MarkedYAMLError) -> ConfigError:
    mark = error.problem_mark or error.context_mark
    if error.context_mark and mark.index >= len(text):  # a bracket or a quote is at fault where it opens
        mark = error.context_mark
    line = "".join(text.splitlines()[mark.line : mark.line + 1])
    fix = "Use spaces, not tabs." if "\t" in line else "Check the indentation, and quote values that hold `:` or `#`."
    return ConfigError(path, mark.line + 1, f"not valid YAML: {error.problem}. {fix}")
