"""Where aicode keeps things. The XDG folders are used on macOS too, as command-line tools do."""

import hashlib
import os
from pathlib import Path

from platformdirs.unix import Unix

PROJECT_FOLDER = ".aicode"


def data_folder(*parts: str) -> Path:
    """A folder under the data folder, made if need be. Only its owner can enter."""
    top = Unix("aicode").user_data_path
    top.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = top.resolve().joinpath(*parts)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def cache_folder() -> Path:
    return Unix("aicode").user_cache_path


def folder_id(resolved: Path) -> str:
    """A project's id is that of its main checkout. What depends on the files goes by each worktree's own."""
    return hashlib.sha256(os.fsencode(resolved)).hexdigest()[:16]


def user_config_folder() -> Path:
    return Unix("aicode").user_config_path


def config_in(folder: Path) -> list[Path]:
    """The folder's config file, if it has one."""
    return [path for path in (folder / "config.yaml", folder / "config.yml") if path.exists()][:1]


def config_file(folder: Path) -> Path:
    """Where it is, or would be."""
    return [*config_in(folder), folder / "config.yaml"][0]
