"""A SQLite file of user data: only its owner can read it, and it changes shape only by numbered migrations."""

import asyncio
import fcntl
import os
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import aiosqlite

from aicode.errors import AicodeError

T = TypeVar("T")


class DatabaseError(AicodeError):
    pass


class Damaged(DatabaseError):
    pass


class Database:
    def __init__(self, connection: aiosqlite.Connection, path: Path, patience: float) -> None:
        self.connection, self.path = connection, path
        self.patience = patience
        """Seconds to wait for another process's lock."""

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path, migrations: Sequence[str], patience: float) -> AsyncIterator[Self]:
        with suppress(FileExistsError):  # closing a descriptor of a database in use would drop this process's locks
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        if not (path.is_file() and os.access(path, os.R_OK)):
            raise DatabaseError(f"Cannot use {path}: it is not a file that you can read. Move it aside.")
        async with aiosqlite.connect(path, isolation_level=None, timeout=min(patience, 0.2)) as connection:
            database = cls(connection, path, patience)
            await database._migrate(migrations)
            await database.run("PRAGMA synchronous = NORMAL")
            yield database

    async def run(self, sql: str, *values: object) -> list[Any]:
        return list(await self._patiently(lambda: self.connection.execute_fetchall(sql, values)))

    async def _migrate(self, migrations: Sequence[str]) -> None:
        if await self._version(len(migrations)) == len(migrations):
            return
        async with _alone_in(self.path.parent):  # several first opens at once would trip over one another
            await self.run("PRAGMA journal_mode = WAL")
            while (version := await self._version(len(migrations))) < len(migrations):
                script = f"BEGIN IMMEDIATE; {migrations[version]}; PRAGMA user_version = {version + 1}; COMMIT;"
                await self._patiently(lambda: self.connection.executescript(script))  # noqa: B023

    async def _version(self, newest: int) -> int:
        [(version,)] = await self.run("PRAGMA user_version")
        if version > newest:
            raise DatabaseError(f"{self.path} was written by a newer aicode. Upgrade aicode.")
        return int(version)

    async def _patiently(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Waits here and not inside SQLite, where a cancel could not get through."""
        started = time.monotonic()
        while True:
            try:
                return await self._wait_for(attempt())
            except sqlite3.DatabaseError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() - started > self.patience:
                    raise _explain(error, self.path) from error
            await asyncio.sleep(0.01)

    async def _wait_for(self, statement: Awaitable[T]) -> T:
        return await statement


@asynccontextmanager
async def _alone_in(folder: Path) -> AsyncIterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            await asyncio.sleep(0.02)
        yield
    finally:
        os.close(descriptor)


def _code(error: sqlite3.DatabaseError) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _explain(error: sqlite3.DatabaseError, path: Path) -> DatabaseError:
    match _code(error):
        case sqlite3.SQLITE_BUSY:
            return DatabaseError(f"Another program keeps {path} locked. Close it and try again.")
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return DatabaseError(f"Cannot write {path}: {error}. If the disk is full, free some space.")
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return Damaged(f"{path} is damaged. Restore it from a backup, or move it aside to start afresh.")
    return DatabaseError(f"Cannot use {path}: {error}.")
