"""The structured log: one JSON object a line, in a file that all of the user's aicode processes append to."""

import fcntl
import json
import os
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from aicode.config.paths import data_folder

MOST_BYTES = 5 * 2**20
OLD_FILES = 4


def log_path() -> Path:
    return data_folder("logs") / "aicode.jsonl"


def write(event: str, level: str = "info", **fields: object) -> None:
    """The caller has hidden any secret. A log that cannot be written stops nothing."""
    moment = datetime.fromtimestamp(time.time(), UTC).isoformat(timespec="milliseconds")
    line = json.dumps({"time": moment, "level": level, "event": event, "pid": os.getpid(), **fields}) + "\n"
    with suppress(OSError):
        # Opened each time, since another process may have rotated it. One append is never mixed with another.
        fd = os.open(path := log_path(), os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600)
        try:
            os.write(fd, line.encode())
            if os.fstat(fd).st_size > MOST_BYTES:
                _rotate(fd, path)
        finally:
            os.close(fd)


def _rotate(fd: int, path: Path) -> None:
    fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)  # if that fails, another process is at it
    if os.path.samestat(os.fstat(fd), path.stat()):  # if not, another has just done it
        names = [path, *(Path(f"{path}.{number}") for number in range(1, OLD_FILES + 1))]
        for older in range(OLD_FILES, 0, -1):
            with suppress(FileNotFoundError):
                names[older - 1].replace(names[older])
