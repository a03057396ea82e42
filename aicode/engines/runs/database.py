"""The SQLite file behind the journal. Every write is one statement, so none can be left half done."""

import asyncio
import os
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import aiosqlite

from aicode.config.paths import data_folder
from aicode.engines.processes.waiting import to_the_end
from aicode.engines.runs.locks import queue
from aicode.errors import AicodeError

T = TypeVar("T")

MIGRATIONS = [
    """
    CREATE TABLE runs (id TEXT PRIMARY KEY, project TEXT NOT NULL, created REAL NOT NULL, state TEXT NOT NULL);
    CREATE INDEX runs_by_project ON runs (project, created);
    CREATE TABLE documents (run TEXT NOT NULL, name TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (run, name));
    CREATE TABLE steps (id INTEGER PRIMARY KEY, run TEXT NOT NULL, step TEXT NOT NULL, result TEXT);
    CREATE INDEX steps_by_run ON steps (run);
    CREATE TABLE events (id INTEGER PRIMARY KEY, run TEXT NOT NULL, step INTEGER NOT NULL, size INTEGER NOT NULL,
                         event TEXT NOT NULL);
    CREATE INDEX events_by_run ON events (run, id, step, size);
    CREATE TABLE commands (id INTEGER PRIMARY KEY, run TEXT NOT NULL, command TEXT NOT NULL);
    CREATE INDEX commands_by_run ON commands (run);
    CREATE TABLE facts (project TEXT NOT NULL, kind TEXT NOT NULL, item TEXT NOT NULL, value TEXT NOT NULL,
                        created REAL NOT NULL, PRIMARY KEY (project, kind, item));
    """,
]


class DatabaseError(AicodeError):
    pass


class Database:
    def __init__(self, connection: aiosqlite.Connection, patience: float) -> None:
        self._connection = connection
        self.patience = patience
        """Seconds to wait for another process's lock."""

    async def run(self, sql: str, *values: object) -> list[Any]:
        return list(await self._patiently(lambda: self._connection.execute_fetchall(sql, values)))

    async def migrate(self) -> None:
        if await self._version() == len(MIGRATIONS):
            return
        async with queue("journal"):  # several first opens at once would trip over one another
            await self.run("PRAGMA journal_mode = WAL")
            while (version := await self._version()) < len(MIGRATIONS):
                script = f"BEGIN IMMEDIATE; {MIGRATIONS[version]}; PRAGMA user_version = {version + 1}; COMMIT;"
                await self._patiently(lambda: self._connection.executescript(script))  # noqa: B023

    async def _version(self) -> int:
        [(version,)] = await self.run("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise DatabaseError(f"{_path()} was written by a newer aicode. Upgrade aicode.")
        return int(version)

    async def _patiently(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Waits here and not inside SQLite, where a cancel could not get through."""
        started = time.monotonic()
        while True:
            try:
                return await to_the_end(attempt())
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() - started > self.patience:
                    raise _explain(error) from error
            await asyncio.sleep(0.01)


@asynccontextmanager
async def connect(patience: float) -> AsyncIterator[Database]:
    with suppress(FileExistsError):  # closing a descriptor of a database in use would drop this process's locks on it
        os.close(os.open(_path(), os.O_CREAT | os.O_EXCL, 0o600))
    async with aiosqlite.connect(_path(), isolation_level=None, timeout=0.2) as connection:
        database = Database(connection, patience)
        await database.migrate()
        await database.run("PRAGMA synchronous = NORMAL")
        yield database


def _path() -> str:
    return str(data_folder() / "journal.db")


def _explain(error: sqlite3.DatabaseError) -> DatabaseError:
    match error.sqlite_errorcode & 0xFF:
        case sqlite3.SQLITE_BUSY:
            return DatabaseError(f"Another program keeps {_path()} locked. Close it and try again.")
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return DatabaseError(f"Cannot write {_path()}: {error}. If the disk is full, free some space.")
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return DatabaseError(f"{_path()} is damaged. Restore it from a backup, or move it aside to start afresh.")
    return DatabaseError(f"Cannot use {_path()}: {error}.")
