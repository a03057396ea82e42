"""Brings the store up to date: reads the files that changed, then resolves those that the changes can affect."""

import gc
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from aicode.context.code.listing import Stamp, is_settled
from aicode.context.code.model import Scan
from aicode.context.code.packing import unpack
from aicode.context.code.reading import Job, Reader, skipped
from aicode.context.code.resolve.classes import subclasses_key
from aicode.context.code.resolve.edges import Resolver
from aicode.context.code.resolve.memo import fact_key
from aicode.context.code.resolve.sources import changed_keys, folders_of
from aicode.context.code.store import Store
from aicode.context.code.workers import Pool

# With fewer files than these, starting workers costs more than it saves.
_READ_IN_WORKERS = 64
_RESOLVE_IN_WORKERS = 400

_T = TypeVar("_T")


class Scanner:
    """Works within the caller's transaction."""

    def __init__(self, db: sqlite3.Connection, progress: Callable[[str, int, int], None], workers: int | None) -> None:
        self._store, self._progress, self._pool = Store(db), progress, Pool(workers)
        self._before = self._store.file_numbers()
        self._changed_facts: set[int] = set()

    def update(self, root: Path, stale: dict[str, Stamp], gone: list[str]) -> Scan:
        with _without_collection(), self._pool:
            read = self._read(root, stale)
            for path in gone:
                self._forget(path, self._before[path], b"")
            resolved = self._resolve(read, gone) if read or gone else 0
        return Scan(len(self._before.keys() | stale.keys()) - len(gone), len(read), len(gone), resolved)

    def _read(self, root: Path, stale: dict[str, Stamp]) -> set[str]:
        started, read = time.time_ns(), set()
        jobs = self._store.jobs(sorted(stale))
        if self._pool.size > 1 and len(jobs) >= _READ_IN_WORKERS:
            self._pool.hold(Reader, root)
            readings = self._pool.map("read", jobs, _unreadable, pinned=False)
        else:
            readings = map(Reader(root).read, jobs)
        for job, reading in zip(self._counted("Reading", jobs), readings, strict=True):
            stamp = _trusted(stale[job.path], started)
            if reading.facts:
                if self._before:
                    self._forget(job.path, job.number, reading.facts)
                self._store.add(job, stamp, reading)
                read.add(job.path)
            else:
                self._store.restamp(job.number, stamp)
        return read

    def _forget(self, path: str, number: int, new_facts: bytes) -> None:
        old, new = (unpack(facts) if facts else None for facts in (self._store.facts(number), new_facts))
        self._changed_facts |= changed_keys(path, old, new)
        if old:
            self._store.remove(number)

    def _resolve(self, read: set[str], gone: list[str]) -> int:
        store, resolver = self._store, Resolver(self._store)
        if resolver.files.keys() != self._before.keys():
            folders = resolver.folders ^ folders_of(list(self._before))
            self._changed_facts |= {fact_key("folder", folder) for folder in folders}
        paths = sorted(read | store.readers_of(self._changed_facts))
        if in_workers := self._pool.size > 1 and len(paths) >= max(_RESOLVE_IN_WORKERS, len(resolver.files) // 4):
            self._pool.hold(Resolver, store.extract())

        # A call also reaches overrides, so inheritance is settled for all files before any call is.
        bases = self._pool.map("base_classes", paths) if in_workers else map(resolver.base_classes, paths)
        changes = [*zip(paths, bases, strict=True), *((path, set()) for path in gone)]
        moved = {subclasses_key(*base[1:]) for change in changes for base in store.replace_bases(*change)}
        paths += sorted(store.readers_of(moved).difference(paths))
        resolver.take_subclasses(subclasses := store.subclasses())
        if in_workers:
            self._pool.tell("take_subclasses", subclasses)

        edges = self._pool.map("edges", paths) if in_workers else map(resolver.edges, paths)
        for path, (rows, reads) in zip(self._counted("Linking", paths), edges, strict=True):
            store.replace_edges(resolver.files[path], rows, reads)
        return len(paths)

    def _counted(self, stage: str, items: list[_T]) -> Iterable[_T]:
        for done, item in enumerate(items, 1):
            yield item
            self._progress(stage, done, len(items))


def _unreadable(job: Job) -> object:
    return skipped(job, "the parser failed")


def _trusted(stamp: Stamp, now: int) -> Stamp:
    """A file that was just written is hashed once more."""
    return stamp if is_settled(stamp[2], now) else (*stamp[:2], 0)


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
