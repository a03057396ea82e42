"""Splits a Markdown file into its front matter and its body."""

import json
import re
from pathlib import Path
from typing import Any

from aicode.config.files import read_text
from aicode.errors import UsageError

MAX_BYTES = 256 * 1024

_FENCED = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_PLAIN_LINE = re.compile(r"""(  )?([\w-]+):(?: +(?:"([^"\\]*)"|([^\s"'\[{|>&#!].*)))?""")
_WANTS_QUOTES = re.compile(r"""^([\w-]+: +)((?>\*.*|[^\s"'\[{|>&#!].*?: .*))(?!\n+[ \t])""", re.MULTILINE)
"""Agents' files often have a bare glob, or a `: ` in a value. YAML refuses both, and Claude Code reads them."""


def text_of(path: Path) -> str:
    return re.sub(r"\r\n?", "\n", read_text(path, MAX_BYTES))


def read(path: Path) -> tuple[dict[str, Any], str]:
    text = text_of(path)
    if found := _FENCED.match(text):
        return _plain(found[1]) or _yaml(path, text[: found.end(1)]), text[found.end() :].strip()
    if text.lstrip().startswith("---\n"):
        raise UsageError(f"{path}: the front matter never ends. Add a line of `---` after it.")
    return {}, text.strip()


def _plain(text: str) -> dict[str, Any] | None:
    """Lines of `key: value`, as most files have."""
    fields: dict[str, Any] = {}
    section: dict[str, str] | None = None
    for line in filter(str.strip, text.split("\n")):
        found = _PLAIN_LINE.fullmatch(line.rstrip())
        if not found or (found[1] and section is None):
            return None
        value = found[3] or (found[4] or "").partition(" #")[0].rstrip()
        if found[1] and section is not None:
            section[found[2]] = value
        else:
            section = None if value else {}
            fields[found[2]] = value or section
    return fields


def _yaml(path: Path, text: str) -> dict[str, Any]:
    from ruamel.yaml import YAML  # loading it takes longer than reading the whole library
    from ruamel.yaml.error import YAMLError

    text = _WANTS_QUOTES.sub(lambda line: line[1] + json.dumps(line[2].rstrip(), ensure_ascii=False), text)
    try:
        fields = YAML(typ="base", pure=True).load(text)
    except (YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}:{mark.line + 1}" if mark else path
        raise UsageError(f"{where}: the front matter is not valid YAML. Quote values that hold `:` or `#`.") from None
    if fields and not isinstance(fields, dict):
        raise UsageError(f"{path}: the front matter should be keys such as `name:` and `description:`.")
    return {str(key): value for key, value in (fields or {}).items()}
