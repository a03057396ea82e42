"""Reads many files in worker processes.

Workers are fresh interpreters on pipes. `multiprocessing` would fork beside running threads, or else need a real
stderr, which a Textual app lacks, and put the project's own folder on the import path.
"""

import gc
import marshal
import os
import subprocess
import sys
import threading
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import IO

import msgspec

from aicode.context.code.reading import Job, Reading, read, skipped

_BATCH = 24
_FEWEST = 64
_MOST_WORKERS = 8


def read_all(root: str, jobs: list[Job], workers: int | None) -> Generator[Reading, None, None]:
    """A reading for each job, in order."""
    workers = workers or min(os.cpu_count() or 1, _MOST_WORKERS)
    if workers == 1 or len(jobs) < _FEWEST:
        yield from (read(root, job) for job in jobs)
        return
    pool = _Pool(root)
    threads = ThreadPoolExecutor(workers)
    try:
        for batch in threads.map(pool.read, [jobs[start : start + _BATCH] for start in range(0, len(jobs), _BATCH)]):
            yield from batch
    finally:
        threads.shutdown(cancel_futures=True)
        pool.close()


class _Pool:
    """One process for each thread that asks."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    def read(self, jobs: list[Job]) -> list[Reading]:
        thread = threading.get_ident()
        if thread not in self._processes:
            command, pipe = [sys.executable, "-P", "-m", __name__, self._root], subprocess.PIPE
            self._processes[thread] = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        process = self._processes[thread]
        assert process.stdin and process.stdout
        try:
            _send(process.stdin, jobs)
            return msgspec.msgpack.decode(marshal.load(process.stdout), type=list[Reading])
        except (EOFError, BrokenPipeError):  # find the file that brought it down
            _end(self._processes.pop(thread))
            if len(jobs) == 1:
                return [skipped(jobs[0], "the parser failed")]
            return [reading for job in jobs for reading in self.read([job])]

    def close(self) -> None:
        for process in self._processes.values():
            _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()


def _send(pipe: IO[bytes], value: object) -> None:
    marshal.dump(msgspec.msgpack.encode(value), pipe)
    pipe.flush()


def _serve(root: str) -> None:
    """Ends with its input, so a killed scan leaves no worker behind."""
    gc.disable()
    with suppress(EOFError):
        while True:
            jobs = msgspec.msgpack.decode(marshal.load(sys.stdin.buffer), type=list[Job])
            _send(sys.stdout.buffer, [read(root, job) for job in jobs])


if __name__ == "__main__":
    _serve(sys.argv[1])
