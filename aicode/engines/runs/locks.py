"""File locks. The kernel drops them when their holder dies, so they never lie about who is alive."""

import asyncio
import fcntl
import itertools
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from aicode.config.paths import data_folder


class RunLock:
    """Held by a run's runner, or by a front end that is changing the run."""

    def __init__(self, fd: int) -> None:
        self.fd = fd

    @classmethod
    def take(cls, run_id: str) -> "RunLock | None":
        fd = _open(f"run-{run_id}")
        while not _try(fd, fcntl.LOCK_EX):
            # Someone who is only looking holds it shared, for an instant.
            if not _try(fd, fcntl.LOCK_SH):
                os.close(fd)
                return None
            fcntl.flock(fd, fcntl.LOCK_UN)
        lock = cls(fd)
        lock.name_runner(0)
        return lock

    @staticmethod
    def holder(run_id: str) -> int | None:
        """The runner's pid, 0 when a front end holds it, None when it is free."""
        fd = _open(f"run-{run_id}")
        try:
            return None if _try(fd, fcntl.LOCK_SH) else int(os.pread(fd, 10, 0).strip() or 0)
        finally:
            os.close(fd)

    def name_runner(self, pid: int) -> None:
        os.pwrite(self.fd, f"{pid:10}".encode(), 0)

    def release(self) -> None:
        """A runner that was handed this lock goes on holding it."""
        os.close(self.fd)


@asynccontextmanager
async def queue(name: str, slots: int = 1, on_wait: Callable[[], Awaitable[None]] | None = None) -> AsyncIterator[None]:
    """Lets at most `slots` holders in at once, across processes."""
    while not (taken := _first_free(name, range(slots))):
        if on_wait:
            await on_wait()
            on_wait = None
        await asyncio.sleep(0.02)
    try:
        yield
    finally:
        os.close(taken[1])


@contextmanager
def own_number(name: str) -> Iterator[int]:
    """The lowest number that no other holder has, in any process."""
    taken = _first_free(name, itertools.count())
    assert taken
    try:
        yield taken[0]
    finally:
        os.close(taken[1])


@contextmanager
def attending(run_or_project: str) -> Iterator[None]:
    """Says that someone is here to answer questions: about one run, or any run of a project."""
    fd = _open(f"attended-{run_or_project}")
    try:
        fcntl.flock(fd, fcntl.LOCK_SH)
        yield
    finally:
        os.close(fd)


def is_attended(run_or_project: str) -> bool:
    fd = _open(f"attended-{run_or_project}")
    try:
        return not _try(fd, fcntl.LOCK_EX) and _try(fd, fcntl.LOCK_SH)  # or another runner was only looking too
    finally:
        os.close(fd)


def _first_free(name: str, numbers: Iterable[int]) -> tuple[int, int] | None:
    """Its number, and the descriptor that now holds it."""
    for number in numbers:
        if _try(fd := _open(f"{name}-{number}"), fcntl.LOCK_EX):
            return number, fd
        os.close(fd)
    return None


def _open(name: str) -> int:
    return os.open(Path(data_folder("locks"), name), os.O_RDWR | os.O_CREAT, 0o600)


def _try(fd: int, kind: int) -> bool:
    try:
        fcntl.flock(fd, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
