"""What tools leave behind, and is never part of a change."""

import fnmatch
import re

PATTERNS = (
    "__pycache__",
    "*.pyc",
    "*.egg-info",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".tox",
    ".nox",
    ".coverage",
    ".coverage.*",
    "htmlcov",
    "node_modules",
    ".nyc_output",
    ".eslintcache",
    "*.tsbuildinfo",
    ".DS_Store",
)
FOLDER_TAGS = ("pyvenv.cfg", "CACHEDIR.TAG")
"""A folder that holds one of these is a virtual environment or a cache, whatever its name."""

_NAME = re.compile("|".join(map(fnmatch.translate, PATTERNS)))
_FIXTURE = re.compile(r"(^|/)(tests?|__tests__|fixtures|testdata)/(.*/)?node_modules(/|$)")


def is_litter(path: str) -> bool:
    return any(map(_NAME.match, path.split("/"))) and not _FIXTURE.search(path)


def tagged_folders(paths: list[str]) -> list[str]:
    splits = (path.rpartition("/") for path in paths)
    return [folder for folder, _, name in splits if folder and name in FOLDER_TAGS]
