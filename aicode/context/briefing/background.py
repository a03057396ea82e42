"""A long scan, in a process of its own that goes on while agents work and ends with whoever started it."""

import atexit
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_NICENESS = 10
_HEAD_START = 1
"""Seconds in which the agent, which is starting too, has the machine to itself."""
_scans: dict[Path, subprocess.Popen[bytes]] = {}


def start(root: Path) -> None:
    if not is_scanning(root):
        stop(root)
        command, nowhere = [sys.executable, "-P", "-m", __name__, str(root)], subprocess.DEVNULL
        _scans[root] = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, cwd="/", process_group=0
        )


def is_scanning(root: Path) -> bool:
    return root in _scans and _scans[root].poll() is None


@atexit.register
def stop(root: Path | None = None) -> None:
    """Ends that scan or all of them, at once. The stored graph stays as it was."""
    for each in [each for each in _scans if root in (None, each)]:
        with _scans.pop(each) as process, suppress(ProcessLookupError, PermissionError):
            if process.returncode is None:  # until it is waited for, its id is nobody else's
                os.killpg(process.pid, signal.SIGKILL)


def _end_with_input() -> None:
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


def _main() -> None:
    threading.Thread(target=_end_with_input, daemon=True).start()
    os.nice(_NICENESS)
    time.sleep(_HEAD_START)
    from aicode.context.code.graph import CodeGraph

    with CodeGraph(Path(sys.argv[1])) as graph:
        graph.refresh()


if __name__ == "__main__":
    _main()
