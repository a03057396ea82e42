"""Prompt templates: Markdown files with `{{name}}` where a value goes."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from aicode.config.files import read_text
from aicode.errors import UsageError, suggest

BUILT_IN = Path(__file__).with_name("prompts")
VALUES = ("task", "context", "commands", "diff", "checks", "findings", "failures", "message", "role", "choices")
MAX_BYTES = 256 * 1024
_PLACE = re.compile(r"\{\{\s*(\w+)\s*\}\}")


def load(folders: Sequence[Path]) -> dict[str, str]:
    """The built-in templates by name, replaced by those in `folders`. Later folders win."""
    files = {path.stem.lower(): path for folder in [BUILT_IN, *folders] for path in sorted(folder.glob("*.[mM][dD]"))}
    return {name: _read(path) for name, path in files.items()}


def places(template: str) -> set[str]:
    return {name.lower() for name in _PLACE.findall(template)}


def render(template: str, values: Mapping[str, str]) -> str:
    """One pass, so that nothing inside a value is taken for a place."""
    return _PLACE.sub(lambda place: values.get(place[1].lower(), ""), template)


def _read(path: Path) -> str:
    text = read_text(path, MAX_BYTES).replace("\r\n", "\n")
    for place in _PLACE.finditer(text):
        if place[1].lower() not in VALUES:
            line = text.count("\n", 0, place.start()) + 1
            raise UsageError(f"{path}:{line}: unknown value {place[0]}. {suggest(place[1], VALUES)}")
    if "task" not in places(text) and path.stem.lower() != "next-turn":  # that one goes on a conversation
        raise UsageError(f"{path}: the agent would never see the task. Add {{{{task}}}} where it belongs.")
    return text
