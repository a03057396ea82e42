"""Finds Markdown notes, and cuts each into passages that are short enough to embed and to put in a prompt."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import wrap
from typing import Any, NamedTuple

from aicode.config.files import read_text
from aicode.context.library.places import within
from aicode.text import one_line

_LARGEST = 2_000_000
_PASSAGE = 1200
_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:.*\n){0,200}?)(?:---|\.\.\.)[ \t]*(?:\n|$)")
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")


class Document(NamedTuple):
    title: str
    aliases: list[str]
    tags: list[str]
    body: str

    @classmethod
    def read(cls, path: Path) -> "Document":
        body, fields = re.sub(r"\r\n?", "\n", read_text(path, _LARGEST)).lstrip("\n"), None
        if (front := _FRONT_MATTER.match(body)) and (fields := _fields(front[1])) is not None:
            body = body[front.end() :]
        fields, body = fields or {}, body.strip()
        first = _HEADING.match(body)
        title = fields.get("title") or (first[2].rstrip("# \t") if first else re.sub(r"[-_]+", " ", path.stem))
        aliases, tags = (_names(fields.get(many) or fields.get(one)) for many, one in _LISTS)
        return cls(one_line(str(title), 120) or path.name, aliases, tags, body)

    def passages(self) -> list[str]:
        """Each begins with where it stands, and the first has the note's other names."""
        found = [
            f"{self.title}{f' › {heading}' if heading not in ('', self.title) else ''}\n{piece}"
            for heading, text in _sections(self.body)
            for piece in _pieces(text)
        ]
        if found and self.aliases:
            found[0] += f"\nAlso called: {', '.join(self.aliases)}"
        return found


_LISTS = ("aliases", "alias"), ("tags", "tag")


def files_in(folder: Path, suffixes: tuple[str, ...] = (".md", ".markdown")) -> Iterator[str]:
    """No link is followed out of the folder: a repository's could put any file of the user's in a prompt."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        for name in sorted(names):
            path = f"{parent}/{name}"
            is_note = name.lower().endswith(suffixes) and not name.startswith(".") and os.path.isfile(path)  # noqa: PTH113
            if is_note and (not os.path.islink(path) or within(folder, Path(path))):  # noqa: PTH114
                yield path


def _fields(front_matter: str) -> dict[str, Any] | None:
    """None when what stands between the rules is only text."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        fields = YAML(typ="base").load(front_matter) or {}
    except (YAMLError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    return {str(key).lower(): value for key, value in fields.items() if isinstance(value, str) or key != "title"}


def _names(value: object) -> list[str]:
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    return [name for item in items if isinstance(item, str) and (name := one_line(item).lstrip("#"))]


def _sections(body: str) -> Iterator[tuple[str, str]]:
    heading, lines, fenced = "", list[str](), False
    for line in body.split("\n"):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if not fenced and (found := _HEADING.match(line)):
            yield heading, "\n".join(lines)
            heading, lines = one_line(found[2].rstrip("# \t"), 120), []
        else:
            lines.append(line)
    yield heading, "\n".join(lines)


def _pieces(text: str) -> Iterator[str]:
    piece = ""
    for paragraph in filter(str.strip, re.split(r"\n[ \t]*\n", text.strip())):
        for part in [paragraph] if len(paragraph) <= _PASSAGE else wrap(paragraph, _PASSAGE, replace_whitespace=False):
            if piece and len(piece) + len(part) > _PASSAGE:
                yield piece
                piece = ""
            piece += f"\n\n{part}" if piece else part
    if piece:
        yield piece
