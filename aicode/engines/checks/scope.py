"""Which checks a change calls for."""

import re
from collections.abc import Sequence

from aicode.engines.checks.model import Check
from aicode.engines.workspace.paths import lineage

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_SOURCES = {
    "python": (".py",),
    "node": (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"),
    "rust": (".rs",),
    "go": (".go",),
}


def relevant(checks: Sequence[Check], changed: Sequence[str]) -> list[Check]:
    """A package may use any other of its own language, so a detected check is spared only another language's change."""
    if not changed:
        return list(checks)
    touched = {ecosystem for path in changed for ecosystem in _ecosystems(checks, path)}
    touched |= {ecosystem for ecosystem, endings in _SOURCES.items() if any(path.endswith(endings) for path in changed)}
    return [
        check
        for check in checks
        if (not check.paths or any(_matches(glob, path) for glob in check.paths for path in changed))
        and (not check.ecosystem or not touched.isdisjoint({None, check.ecosystem}))
    ]


def _ecosystems(checks: Sequence[Check], path: str) -> set[str | None]:
    for folder in [*lineage(path), ""]:
        if found := {check.ecosystem for check in checks if check.cwd == folder}:
            return found
    return {None}


def _matches(glob: str, path: str) -> bool:
    """As in .gitignore: a folder stands for all that it holds, and a bare name matches at any depth."""
    glob = glob.rstrip("/")
    glob = glob.removeprefix("./").lstrip("/") if "/" in glob else f"**/{glob}"
    parts = re.split(r"(\*\*/?|[*?])", glob)
    return bool(re.fullmatch("".join(_WILDCARDS.get(part, re.escape(part)) for part in parts) + "(?:/.*)?", path))
