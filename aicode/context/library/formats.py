"""Reads an entry from `SKILL.md`, from `skill.toml` with `skill.md`, or from a Claude agent's file."""

import re
import tomllib
from pathlib import Path
from typing import Any

from aicode.config.files import read_text
from aicode.context.library import frontmatter
from aicode.context.library.entry import KINDS, Entry, Kind
from aicode.context.library.places import SkillFiles
from aicode.errors import UsageError, suggest
from aicode.text import one_line, plain

_LONGEST_NAME, _LONGEST_DESCRIPTION = 64, 1024  # the limits of the Agent Skills format
_EDITING_TOOLS = {"Edit", "MultiEdit", "Write", "NotebookEdit", "*"}
_ITEM = re.compile(r"(?:[^,{]|\{[^{}]*\})+")  # a comma between braces belongs to its glob


def read_skill(files: SkillFiles, source: str) -> Entry:
    path = files.get(".md") or files[".toml"]
    fields, body = frontmatter.read(path) if ".md" in files else ({}, "")
    if ".toml" in files:
        manifest = read_manifest(files[".toml"])
        fields = manifest | _section(manifest, "skill") | fields
    body = body or "\n\n".join(map(str, _listed(fields.get("prompts"))))
    return _entry(path, path.parent.name, "skill", fields, body, source)


def read_agent(path: Path, source: str) -> Entry:
    fields, body = frontmatter.read(path)
    allowed, refused = (set(_items(fields.get(key))) for key in ("tools", "disallowedTools"))
    can_edit = bool(allowed & _EDITING_TOOLS) if allowed else not {"Edit", "Write"} <= refused
    edits = can_edit and fields.get("permissionMode") != "plan"
    return _entry(path, path.stem, "specialist", {"edits": edits} | fields, body, source)


def read_manifest(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, frontmatter.MAX_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML: {one_line(str(error), 200)}.") from None


def slug(name: str) -> str:
    """A name that is safe as a folder's, and can follow an `@`."""
    return "-".join(re.findall(r"[^\W_]+", name.lower()))[:_LONGEST_NAME].rstrip("-")


def _entry(path: Path, name: str, kind: Kind, fields: dict[str, Any], body: str, source: str) -> Entry:
    fields = {key.lower(): value for key, value in (fields | _section(fields, "metadata")).items()}
    if not (name := slug(_text(fields.get("name")) or name)):
        raise UsageError(f"{path}: its name has no letter or digit. Add `name: NAME`.")
    if not body:
        raise UsageError(f"{path}: it has no instructions. Write them below the front matter.")
    stated = _text(fields.get("kind")).lower() or kind
    if not (kinds := [each for each in KINDS if each == stated]):
        raise UsageError(f"{path}: unknown kind '{one_line(stated)}'. {suggest(stated, KINDS)}")
    return Entry(
        name=name,
        kind=kinds[0],
        description=one_line(
            _text(fields.get("description")) or body.lstrip("# ").split("\n")[0], _LONGEST_DESCRIPTION
        ),
        body=body,
        source=source,
        path=path,
        globs=_items(fields.get("globs") or fields.get("paths")),
        keywords=_items(fields.get("keywords") or fields.get("triggers") or fields.get("tags")),
        edits=_flag(path, fields, "edits", default=True),
        automatic=not _flag(path, fields, "disable-model-invocation", default=False),
    )


def _section(fields: dict[str, Any], key: str) -> dict[str, Any]:
    return value if isinstance(value := fields.get(key), dict) else {}


def _text(value: object) -> str:
    return plain(str(value)).strip() if isinstance(value, str | int | float) else ""


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value] if isinstance(value, str) else []


def _items(value: object) -> tuple[str, ...]:
    return tuple(item for each in _listed(value) for part in _ITEM.findall(_text(each)) if (item := part.strip()))


def _flag(path: Path, fields: dict[str, Any], key: str, *, default: bool) -> bool:
    word = _text(fields.get(key)).lower() or str(default).lower()
    if word not in ("true", "yes", "false", "no"):
        raise UsageError(f"{path}: `{key}` should be true or false.")
    return word in ("true", "yes")
