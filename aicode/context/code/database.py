"""The SQLite file that holds a graph. It is derived data, so one that cannot be used is replaced."""

import fcntl
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from aicode import __version__
from aicode.context.search.fulltext import FullText
from aicode.errors import UsageError

TEXTS = FullText("texts", {"path": 5, "name": 3, "body": 1})

_FORMAT = 4  # raise it whenever the same source would be stored differently
_APPLICATION = b"aicg"
_SCHEMA = f"""
PRAGMA application_id = {int.from_bytes(_APPLICATION)};
PRAGMA page_size = 16384;
CREATE TABLE files (
    number INTEGER PRIMARY KEY, path TEXT UNIQUE, size INT, mtime INT, ctime INT, digest BLOB,
    language TEXT, role TEXT, lines INT, frameworks TEXT, problem TEXT
);
CREATE TABLE facts (file INTEGER PRIMARY KEY, facts BLOB);
CREATE TABLE reads (file INTEGER PRIMARY KEY, keys BLOB);
CREATE TABLE shared (name TEXT, file INT, PRIMARY KEY (file, name)) WITHOUT ROWID;
CREATE INDEX shared_by_name ON shared (name);
CREATE TABLE bases (path TEXT, key TEXT, base_path TEXT, base_name TEXT);
CREATE INDEX bases_by_path ON bases (path);
CREATE TABLE nodes (number INTEGER PRIMARY KEY, kind TEXT, name TEXT, line INT, end_line INT, complexity INT, doc TEXT);
CREATE TABLE edges (source INT, kind TEXT, target INT, line INT, PRIMARY KEY (source, kind, target)) WITHOUT ROWID;
CREATE INDEX edges_by_target ON edges (target);
{TEXTS.create};
INSERT INTO texts (texts, rank) VALUES ('hashsize', 8000000);
CREATE TABLE version AS SELECT '{__version__}/{_FORMAT}' AS version;
PRAGMA journal_mode = WAL;
"""


def connect(path: Path, *, ours: bool) -> sqlite3.Connection:
    """`ours` says that the file is in aicode's own cache, where anything may be replaced."""
    with _guarded(path):
        db = _open(path)
        try:
            if db.execute("SELECT version FROM version").fetchone() == (f"{__version__}/{_FORMAT}",):
                return _tuned(db)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
        db.close()
        if not ours and (header := _header(path)) and header[68:72] != _APPLICATION:
            raise UsageError(f"{path} is not a code graph of aicode's. Name another file.")
        discard(path)
        db = _open(path)
        db.executescript("PRAGMA synchronous = OFF;" + _SCHEMA)
        return _tuned(db)


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or str(error).startswith("no such table")


def discard(path: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


@contextmanager
def transaction(
    db: sqlite3.Connection, *, keep: bool = True, waiting: Callable[[], object] = lambda: None
) -> Iterator[None]:
    """Writers take turns, and readers see all of a scan or none of it."""
    while not db.in_transaction:
        try:
            db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:  # waiting in short turns lets Ctrl-C through
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            waiting()
    try:
        yield
        if keep:
            db.commit()
    finally:
        db.rollback()


def _open(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=2, isolation_level=None, check_same_thread=False)


def _tuned(db: sqlite3.Connection) -> sqlite3.Connection:
    db.executescript("PRAGMA cache_size = -16000; PRAGMA journal_size_limit = 4000000")
    return db


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(100)


@contextmanager
def _guarded(path: Path) -> Iterator[None]:
    """Only one process at a time may find the file unusable and replace it."""
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
