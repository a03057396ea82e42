"""Keeps the paths that an agent asks for inside its workspace."""

import os
from pathlib import Path

from aicode.errors import AicodeError


class OutsideWorkspace(AicodeError):
    """The path is not one that an agent may read or write."""


def confined(root: Path, cwd: Path, path: str) -> Path:
    """Where `path` really leads from `cwd`, through any symlinks. It need not exist."""
    try:
        top, target = (Path(os.path.realpath(each)) for each in (root, cwd / path))
        # At a symlink loop, realpath gives up and leaves the rest of the path unresolved.
        resolved = not any(part.is_symlink() for part in (target, *target.parents))
    except (OSError, ValueError):
        resolved = False
    if not resolved:
        raise OutsideWorkspace(f"{path!r} is not a usable path.")
    if not target.is_relative_to(top):
        raise OutsideWorkspace(f"{path} is outside the workspace.")
    if any(part.casefold() == ".git" for part in target.relative_to(top).parts):
        raise OutsideWorkspace(f"{path} is in .git, which is off limits.")
    return target
