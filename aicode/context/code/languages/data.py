"""The outer keys of JSON, YAML and TOML files, and what manifests say about modules."""

import json
import re
import tomllib
from contextlib import suppress

import tree_sitter_json
import tree_sitter_toml
import tree_sitter_yaml
from tree_sitter import Node

from aicode.context.code.languages.walker import Walker, field, first
from aicode.text import one_line, plain

_MOST_KEYS = 300
_JSON_EXTRAS = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_TRAILING_COMMA = re.compile(r",(?=\s*[}\]])")


class _Keys(Walker):
    def on_pair(self, node: Node) -> None:
        is_outer = self.scope is self.top or self.parent(self.scope) is self.top
        if is_outer and len(self.facts.scopes) <= _MOST_KEYS:
            name = one_line(self.text(field(node, "key") or first(node)).strip("\"'"))
            self.enter(self.scope_of(node, "key" if name else "block", name), node)


class Json(_Keys):
    grammar = tree_sitter_json.language

    def finish(self) -> None:
        name = self.path.rpartition("/")[2]
        if name == "package.json" or "tsconfig" in self.path or name.startswith("jsconfig"):
            text = _JSON_EXTRAS.sub(lambda found: found[1] or "", self.source.decode(errors="replace"))
            with suppress(ValueError):
                self.facts.settings = _flat(json.loads(_TRAILING_COMMA.sub("", text)))
                self.problem = ""
        for package in self.facts.settings.get("name", ()) if name == "package.json" else ():
            self.share(f"npm:{package}", self.top)


class Yaml(_Keys):
    grammar = tree_sitter_yaml.language
    on_block_mapping_pair = on_flow_pair = _Keys.on_pair


class Toml(_Keys):
    grammar = tree_sitter_toml.language
    on_table = on_table_array_element = _Keys.on_pair

    def finish(self) -> None:
        if self.path.rpartition("/")[2] == "Cargo.toml":
            with suppress(ValueError):
                settings = self.facts.settings = _flat(tomllib.loads(self.source.decode()))
                for crate in settings.get("lib name") or settings.get("package name", []):
                    self.share(f"crate:{crate.replace('-', '_')}", self.top)


def _flat(value: object, key: str = "", into: dict[str, list[str]] | None = None) -> dict[str, list[str]]:
    """Every string, under the keys that lead to it, joined by spaces. So no reader has to check a shape."""
    into = {} if into is None else into
    if isinstance(value, str):
        into.setdefault(key, []).append(plain(value))
    elif isinstance(value, list):
        for item in value:
            _flat(item, key, into)
    elif isinstance(value, dict):
        for name, item in value.items():
            _flat(item, plain(f"{key} {name}".lstrip()), into)
    return into
