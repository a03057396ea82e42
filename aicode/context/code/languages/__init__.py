"""Which files are read, and by which module here. Parsers load only when a file needs one."""

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aicode.context.code.languages.outline import Outline

# Language: its reader, as module and class, and its suffixes.
_LANGUAGES = {
    "Python": ("python.Python", "py pyi"),
    "JavaScript": ("javascript.JavaScript", "js jsx mjs cjs"),
    "TypeScript": ("typescript.TypeScript", "ts mts cts"),
    "TSX": ("typescript.Tsx", "tsx"),
    "Go": ("go.Go", "go"),
    "Rust": ("rust.Rust", "rs"),
    "Java": ("java.Java", "java"),
    "C": ("c.C", "c"),
    "C/C++ header": ("cpp.Cpp", "h"),
    "C++": ("cpp.Cpp", "cc cpp cxx hh hpp hxx"),
    "Markdown": ("markdown.Markdown", "md markdown mdx"),
    "reStructuredText": ("outline.Outline", "rst"),
    "JSON": ("data.Json", "json jsonc"),
    "YAML": ("data.Yaml", "yaml yml"),
    "TOML": ("data.Toml", "toml"),
    "Go module": ("go.GoModule", ""),
}
_BY_SUFFIX = {suffix: language for language, (_, suffixes) in _LANGUAGES.items() for suffix in suffixes.split()}
_NOT_CODE = {
    "Markdown": "doc",
    "reStructuredText": "doc",
    "JSON": "data",
    "YAML": "data",
    "TOML": "data",
    "Go module": "data",
}
_UNREAD_SOURCE = r"\.(cs|dart|erl|exs?|fs|hs|jl|kt|lua|mm?|ml|php|pl|pyx|rb|scala|svelte|swift|vue|zig)$"
_TEST_PATH = (
    r"(^|/)(tests?|__tests__|testdata|spec)/|^testing/|(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|[._-](test|spec|unittest)\.\w+$|Tests?\.java$"
)


def language_of(path: str) -> str | None:
    _, dot, suffix = path.rpartition(".")
    if suffix == "mod" and path.rpartition("/")[2] == "go.mod":
        return "Go module"
    return _BY_SUFFIX.get(suffix) if dot else None


def role_of(path: str) -> str:
    """`code`, `test`, `doc` or `data`."""
    return _NOT_CODE.get(language_of(path) or "reStructuredText") or ("test" if re.search(_TEST_PATH, path) else "code")


def is_unread_source(path: str) -> bool:
    """A program in a language that has no reader."""
    return bool(re.search(_UNREAD_SOURCE, path))


def reader_of(path: str) -> "type[Outline]":
    return _reader(language_of(path) or "reStructuredText")


@cache
def _reader(language: str) -> "type[Outline]":
    module, name = _LANGUAGES[language][0].split(".")
    reader: type[Outline] = getattr(import_module(f"{__name__}.{module}"), name)
    return reader
