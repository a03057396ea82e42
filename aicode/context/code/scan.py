"""Brings the store up to date: reads the files that changed, then resolves those that the changes can affect."""

import gc
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from aicode.context.code.facts import decode
from aicode.context.code.listing import Stamp
from aicode.context.code.model import Scan
from aicode.context.code.resolve.classes import subclasses_key
from aicode.context.code.resolve.edges import Resolver
from aicode.context.code.resolve.memo import fact_key
from aicode.context.code.resolve.sources import changed_keys, folders_of
from aicode.context.code.store import Store
from aicode.context.code.workers import read_all

_SECOND = 1_000_000_000


class Scanner:
    """Works within the caller's transaction."""

    def __init__(self, db: sqlite3.Connection, progress: Callable[[str, int, int], None], workers: int | None) -> None:
        self._store, self._progress, self._workers = Store(db), progress, workers
        self._before = self._store.file_numbers()
        self._changed_facts: set[int] = set()

    def update(self, root: Path, stale: dict[str, Stamp], gone: list[str]) -> Scan:
        with _without_collection():
            read = self._read(root, stale)
            for path in gone:
                self._forget(path, self._before[path], b"")
            resolved = self._resolve(read, gone) if read or gone else 0
        return Scan(len(self._before.keys() | stale.keys()) - len(gone), len(read), len(gone), resolved)

    def _read(self, root: Path, stale: dict[str, Stamp]) -> set[str]:
        started, read = time.time_ns(), set()
        jobs = self._store.jobs(sorted(stale))
        with closing(read_all(str(root), jobs, self._workers)) as readings:
            for done, (job, reading) in enumerate(zip(jobs, readings, strict=True), 1):
                stamp = _trusted(stale[job.path], started)
                if reading.facts:
                    if self._before:
                        self._forget(job.path, job.number, reading.facts)
                    self._store.add(job, stamp, reading)
                    read.add(job.path)
                else:
                    self._store.restamp(job.number, stamp)
                self._progress("Reading", done, len(jobs))
        return read

    def _forget(self, path: str, number: int, new_facts: bytes) -> None:
        old, new = (decode(facts) if facts else None for facts in (self._store.facts(number), new_facts))
        self._changed_facts |= changed_keys(path, old, new)
        if old:
            self._store.remove(number)

    def _resolve(self, read: set[str], gone: list[str]) -> int:
        store, resolver = self._store, Resolver(self._store)
        if resolver.files.keys() != self._before.keys():
            folders = resolver.folders ^ (folders_of(list(self._before)))
            self._changed_facts |= {fact_key("folder", folder) for folder in folders}
        affected = read | store.readers_of(self._changed_facts)
        # A call also reaches overrides, so inheritance is settled for all files before any call is.
        bases = {path: resolver.base_classes(path) for path in sorted(affected)} | {path: set() for path in gone}
        moved = {subclasses_key(*base[1:]) for path in bases for base in store.replace_bases(path, bases[path])}
        affected |= store.readers_of(moved)
        for done, path in enumerate(sorted(affected), 1):
            store.replace_edges(resolver.files[path], *resolver.edges(path))
            self._progress("Linking", done, len(affected))
        return len(affected)


def _trusted(stamp: Stamp, now: int) -> Stamp:
    """A file that was just written could change again within its clock's tick, so it is hashed once more."""
    size, mtime, ctime = stamp
    tick = 2 * _SECOND if ctime % _SECOND == 0 else _SECOND // 50
    return (size, mtime, 0) if abs(now - ctime) < tick else stamp


@contextmanager
def _without_collection() -> Iterator[None]:
    """A scan makes millions of objects that all stay alive; looking for garbage among them doubles its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
