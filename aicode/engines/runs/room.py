"""Tells a full disk from the many errors that it causes."""

import shutil
from contextlib import suppress
from pathlib import Path

_LEAST_FREE_BYTES = 2**20


def lack_of_room(folder: Path) -> str:
    """What to tell the user if the disk that holds `folder` is full, and otherwise nothing."""
    with suppress(OSError):
        usage = shutil.disk_usage(folder)
        if usage.total and usage.free < _LEAST_FREE_BYTES:  # some file systems report no sizes at all
            return f"The disk that holds {folder} is full. Free some space, then resume."
    return ""
