"""An entry as the files that Claude Code and Codex read.

Front matter is written afresh, since a stranger's could grant tools or run hooks.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from aicode.context.library import contents
from aicode.context.library.contents import File, Files
from aicode.context.library.entry import Entry
from aicode.context.library.ranking import expanded_globs
from aicode.text import plain

_CODEX_POLICY = "agents/openai.yaml"


class Dialect(NamedTuple):
    render: Callable[[Entry], tuple[str, Files]]
    """Gives the name of a folder, and the files to put in it. The first is the entry's own."""
    folders: Callable[[Path | None], dict[str, Path]]
    """Those of a project, or with None those of the user."""


def _claude(entry: Entry) -> tuple[str, Files]:
    if entry.kind == "specialist":
        limits = {} if entry.edits else {"disallowedTools": "Edit, Write, NotebookEdit"}
        return "agents", {f"{entry.name}.md": _markdown(_heading(entry) | limits, entry.body)}
    if entry.kind == "rule" and entry.automatic and (entry.globs or not entry.keywords):
        paths: dict[str, object] = (
            {"paths": [_from_the_top(glob) for glob in expanded_globs(entry)]} if entry.globs else {}
        )
        return "rules", {f"{entry.name}.md": _markdown({"description": entry.description} | paths, entry.body)}
    return "skills", _skill(entry, {} if entry.automatic else {"disable-model-invocation": True})


def _claude_folders(root: Path | None) -> dict[str, Path]:
    top = root / ".claude" if root else Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    return {name: top / name for name in ("skills", "agents", "rules")}


def _codex(entry: Entry) -> tuple[str, Files]:
    """Codex's own rules are about commands, so a rule becomes a skill."""
    if entry.kind == "specialist":
        fields = _heading(entry) | {"developer_instructions": entry.body}
        fields |= {} if entry.edits else {"sandbox_mode": "read-only"}
        text = "".join(f"{key} = {_quoted(value)}\n" for key, value in fields.items())
        return "agents", {f"{entry.name}.toml": File(text.encode())}
    policy = {f"{entry.name}/{_CODEX_POLICY}": File(b"policy:\n  allow_implicit_invocation: false\n")}
    return "skills", _skill(entry, {}) | ({} if entry.automatic else policy)


def _codex_folders(root: Path | None) -> dict[str, Path]:
    top = root / ".codex" if root else Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    return {"skills": (root or Path.home()) / ".agents/skills", "agents": top / "agents"}


DIALECTS = {"claude": Dialect(_claude, _claude_folders), "codex": Dialect(_codex, _codex_folders)}


def _skill(entry: Entry, more: dict[str, object]) -> Files:
    files = {"SKILL.md": _markdown(_heading(entry) | more, entry.body)}
    for path in sorted(entry.folder.rglob("*")) if entry.folder else ():
        name = path.relative_to(entry.path.parent).as_posix()
        # These would configure the other tool, and could turn on a server that the user has not approved.
        configures = (
            "/." in f"/{name}" or name.lower() == _CODEX_POLICY or path.name.lower() in ("skill.md", "skill.toml")
        )
        if path.is_file() and not (configures or path.is_symlink()):
            files[name] = contents.read(path)
    return {f"{entry.name}/{name}": file for name, file in files.items()}


def _heading(entry: Entry) -> dict[str, object]:
    return {"name": entry.name, "description": entry.description}


def _markdown(fields: dict[str, object], body: str) -> File:
    lines = "".join(f"{key}: {_quoted(value)}\n" for key, value in fields.items())
    return File(f"---\n{lines}---\n\n{body}\n".encode())


def _quoted(value: object) -> str:
    """JSON's spelling is valid in YAML and in TOML."""
    return json.dumps(plain(value) if isinstance(value, str) else value, ensure_ascii=False)


def _from_the_top(glob: str) -> str:
    anchored = glob.lstrip("/") if "/" in glob.rstrip("/") else f"**/{glob}"
    return f"{anchored}**" if glob.endswith("/") else anchored
