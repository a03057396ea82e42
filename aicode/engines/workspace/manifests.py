"""Notices that a change needs other dependencies, and says how to install them in the workspace."""

import json
import shlex
import shutil
import tomllib
from collections.abc import Callable, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from msgspec import Struct

from aicode.engines.workspace.paths import lineage
from aicode.engines.workspace.store import Store

_NODE_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "overrides")
_NODE_INSTALLS = {
    "pnpm-lock.yaml": "pnpm install --no-frozen-lockfile",
    "yarn.lock": "yarn install",
    "package-lock.json": "npm install",
}
_NAMES = ("pyproject.toml", "setup.py", "setup.cfg", "package.json", "go.mod", "*requirements*.txt")


class Install(Struct, frozen=True):
    manifest: str
    blob: str
    cwd: str
    command: str


def is_manifest(path: str) -> bool:
    return any(fnmatch(path.rpartition("/")[2], name) for name in _NAMES) or fnmatch(path, "requirements/*.txt")


def installs(store: Store, old: str, new: str, root: Path, env: Callable[[str], Mapping[str, str]]) -> list[Install]:
    changes = [change for change in store.changes(old, new) if is_manifest(change.path) and not change.deleted]
    texts = store.texts(blob for change in changes for blob in (change.old_blob, change.new_blob))
    found = {}
    for change in changes:
        folder, _, name = change.path.rpartition("/")
        before, after = texts[change.old_blob], texts[change.new_blob]
        if name == "package.json":
            folder, command = _node_install(root, folder, parsed(name, before), parsed(name, after))
        elif name == "go.mod":
            command = "go mod download"
        else:
            command = _python_install(root / change.path, before, after, env(folder))
        if command:
            found[folder, command] = Install(change.path, change.new_blob, folder, command)
    return list(found.values())


def parsed(name: str, text: str) -> dict[str, Any]:
    """A TOML or JSON manifest. One that does not parse is empty, and the checks will say why."""
    try:
        data = tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def section(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _node_install(root: Path, folder: str, before: dict[str, Any], after: dict[str, Any]) -> tuple[str, str]:
    if all(before.get(key) == after.get(key) for key in _NODE_SECTIONS):
        return folder, ""
    for parent in [*lineage(folder), ""]:
        for lock, command in _NODE_INSTALLS.items():
            if (root / parent / lock).exists():
                return parent, command
    return folder, "npm install --no-package-lock"


def _python_install(manifest: Path, before: str, after: str, env: Mapping[str, str]) -> str:
    if not (venv := env.get("VIRTUAL_ENV")):
        return ""  # anywhere else would be the user's own environment
    has_uv = shutil.which("uv", path=env["PATH"])
    pip = "uv pip install" if has_uv and not Path(venv, "bin/pip").exists() else "python3 -m pip install"
    if manifest.suffix == ".txt":
        return f"{pip} -r {shlex.quote(f'./{manifest.name}')}"
    if manifest.name != "pyproject.toml":
        return f"{pip} -e ."
    old, new = parsed(manifest.name, before), parsed(manifest.name, after)
    if section(old, "tool", "poetry") != section(new, "tool", "poetry"):
        return "poetry lock && poetry install"
    if not (added := sorted(_requirements(new) - _requirements(old))):
        return ""
    if has_uv and manifest.with_name("uv.lock").exists():
        return "uv sync --active --inexact --all-extras --all-groups"
    return f"{pip} -- {shlex.join(added)}"


def _requirements(pyproject: dict[str, Any]) -> set[str]:
    tables = (section(pyproject, "project", "optional-dependencies"), pyproject.get("dependency-groups"))
    groups = [group for table in tables if isinstance(table, dict) for group in table.values()]
    groups.append(section(pyproject, "project", "dependencies"))
    return {item for group in groups if isinstance(group, list) for item in group if isinstance(item, str)}
