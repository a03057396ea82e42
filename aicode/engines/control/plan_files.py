"""Reads a swarm's plan as a person writes it: JSON or YAML, with mistakes named by their line."""

from pathlib import Path

import msgspec

from aicode.config.document import ConfigError, Document
from aicode.config.files import MAX_CONFIG_BYTES, read_text
from aicode.engines.runs.tasks import Task, Tasks
from aicode.errors import UsageError, suggest

_SHAPE = 'A plan is {"tasks": [{"id": …, "task": …, "needs": […], "perspective": …}]}, in JSON or YAML.'


def read_plan(path: Path) -> Tasks:
    return parse_plan(path, read_text(path, MAX_CONFIG_BYTES))


def parse_plan(path: Path, text: str) -> Tasks:
    # JSON may be indented with tabs, which YAML forbids, and can hold no other tab.
    document = Document.parse(path, text.replace("\t", " ") if text.lstrip().startswith("{") else text)
    name = next((key for key in document.data if key.lower() == "tasks"), "")
    if not isinstance(entries := document.data.get(name), list):
        raise ConfigError(path, 1, f"it lists no tasks. {_SHAPE}")
    plan = Tasks([_task(entry, path, document.lines.get((name, index), 1)) for index, entry in enumerate(entries)])
    if problem := plan.problem():
        raise UsageError(f"{path}: {problem}")
    return plan


def _task(entry: object, path: Path, line: int) -> Task:
    fields = {key.lower(): value for key, value in entry.items()} if isinstance(entry, dict) else {}
    for key in fields.keys() - Task.__struct_fields__:  # or a misspelt `needs` would let it start too early
        raise ConfigError(path, line, f"unknown key '{key}'. {suggest(key, Task.__struct_fields__)}")
    if isinstance(needs := fields.get("needs"), str):
        fields["needs"] = needs.replace(",", " ").split()
    try:
        return msgspec.convert(fields, Task)
    except msgspec.ValidationError as error:
        raise ConfigError(path, line, f"{error}. {_SHAPE}") from None
