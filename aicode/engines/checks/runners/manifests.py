"""Reads a project's own files. One that is missing or malformed reads as empty."""

import json
import os
from pathlib import Path
from typing import Any


def is_file(path: Path) -> bool:
    """Unlike `Path.is_file`, never raises."""
    return os.path.isfile(path)  # noqa: PTH113


def text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig", "replace") if path.is_file() else ""
    except (OSError, ValueError):
        return ""


def json_object(source: str) -> dict[str, Any]:
    try:
        value = json.loads(source)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def package_scripts(folder: Path) -> dict[str, str]:
    scripts = json_object(text(folder / "package.json")).get("scripts")
    return {name: line for name, line in scripts.items() if isinstance(line, str)} if isinstance(scripts, dict) else {}
