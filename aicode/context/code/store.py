"""What a scan reads from the database and writes to it."""

import sqlite3
from array import array
from collections.abc import Iterable
from dataclasses import dataclass

from aicode.context.code.database import TEXTS
from aicode.context.code.languages import language_of, role_of
from aicode.context.code.listing import Stamp
from aicode.context.code.model import numbers_of
from aicode.context.code.reading import Job, Reading

EdgeRow = tuple[int, str, int, int]
"""Source, kind, target and line."""

Subclasses = dict[tuple[str, str], list[tuple[str, str]]]
"""From the file and name of a class to the file and key of each that inherits from it."""


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._run, self._run_many = db.execute, db.executemany

    def file_numbers(self) -> dict[str, int]:
        return dict(self._run("SELECT path, number FROM files"))

    def jobs(self, paths: Iterable[str]) -> list[Job]:
        known = {row[0]: row for row in self._run("SELECT path, number, digest FROM files")}
        last = max((row[1] for row in known.values()), default=0)
        return [Job(*known[path]) if path in known else Job(path, last := last + 1, b"") for path in paths]

    def facts(self, file: int) -> bytes:
        row = self._run("SELECT facts FROM facts WHERE file = ?", [file]).fetchone()
        return bytes(row[0]) if row else b""

    def restamp(self, file: int, stamp: Stamp) -> None:
        self._run("UPDATE files SET size = ?, mtime = ?, ctime = ? WHERE number = ?", [*stamp, file])

    def add(self, job: Job, stamp: Stamp, reading: Reading) -> None:
        about = language_of(job.path), role_of(job.path), reading.lines, reading.frameworks, reading.problem
        row = [job.number, job.path, *stamp, reading.digest, *about]
        self._run("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        self._run("INSERT INTO facts VALUES (?, ?)", [job.number, reading.facts])
        self._run_many("INSERT INTO shared VALUES (?, ?)", [(name, job.number) for name in reading.shared])
        self._run_many("INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?)", reading.nodes)
        self._run_many(TEXTS.insert, reading.texts)

    def remove(self, file: int) -> None:
        self._run("DELETE FROM files WHERE number = ?", [file])
        for table in ("facts", "reads", "shared"):
            self._run(f"DELETE FROM {table} WHERE file = ?", [file])
        self._run("DELETE FROM nodes WHERE number BETWEEN ? AND ?", numbers_of(file))
        self._run("DELETE FROM edges WHERE source BETWEEN ? AND ?", numbers_of(file))
        self._run(TEXTS.delete_between, numbers_of(file))

    def files_sharing(self, name: str) -> list[str]:
        query = "SELECT path FROM shared JOIN files ON number = file WHERE name = ? ORDER BY path"
        return [path for (path,) in self._run(query, [name])]

    def extract(self) -> "Extract":
        sharing: dict[str, list[str]] = {}
        for name, path in self._run("SELECT name, path FROM shared JOIN files ON number = file ORDER BY path"):
            sharing.setdefault(name, []).append(path)
        return Extract(self.file_numbers(), dict(self._run("SELECT file, facts FROM facts")), sharing)

    def subclasses(self) -> Subclasses:
        found: Subclasses = {}
        for path, key, *base in self._run("SELECT path, key, base_path, base_name FROM bases ORDER BY path, key"):
            found.setdefault((base[0], base[1]), []).append((path, key))
        return found

    def replace_bases(self, path: str, bases: set[tuple[str, str, str]]) -> set[tuple[str, str, str]]:
        """Gives back those that came or went."""
        changed = bases ^ set(self._run("SELECT key, base_path, base_name FROM bases WHERE path = ?", [path]))
        if changed:
            self._run("DELETE FROM bases WHERE path = ?", [path])
            self._run_many("INSERT INTO bases VALUES (?, ?, ?, ?)", [(path, *base) for base in bases])
        return changed

    def replace_edges(self, file: int, edges: list[EdgeRow], reads: bytes) -> None:
        self._run("DELETE FROM edges WHERE source BETWEEN ? AND ?", numbers_of(file))
        self._run_many("INSERT OR IGNORE INTO edges VALUES (?, ?, ?, ?)", edges)
        self._run("INSERT OR REPLACE INTO reads VALUES (?, ?)", [file, reads])

    def readers_of(self, keys: set[int]) -> set[str]:
        """The files whose edges depend on any of these facts."""
        rows = self._run("SELECT path, keys FROM reads JOIN files ON number = file") if keys else ()
        return {path for path, read in rows if not keys.isdisjoint(array("I", read))}


@dataclass(frozen=True)
class Extract:
    """Stands in for the store in a worker, which cannot see what the scan has not yet committed."""

    _numbers: dict[str, int]
    _facts: dict[int, bytes]
    _sharing: dict[str, list[str]]

    def file_numbers(self) -> dict[str, int]:
        return self._numbers

    def facts(self, file: int) -> bytes:
        return self._facts[file]

    def files_sharing(self, name: str) -> list[str]:
        return self._sharing.get(name, [])
