"""The SQLite file behind the journal. Every write is one statement, so none can be left half done."""

from collections.abc import Awaitable
from contextlib import AbstractAsyncContextManager
from typing import TypeVar

from aicode.config import database
from aicode.config.database import DatabaseError as DatabaseError
from aicode.config.paths import data_folder
from aicode.engines.processes.waiting import to_the_end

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
    """
    CREATE TABLE audit (id INTEGER PRIMARY KEY, time REAL NOT NULL, project TEXT NOT NULL, run TEXT NOT NULL,
                        via TEXT NOT NULL, kind TEXT NOT NULL, action TEXT NOT NULL, detail TEXT NOT NULL);
    CREATE INDEX audit_by_project ON audit (project);
    CREATE INDEX audit_by_run ON audit (run);
    CREATE INDEX audit_of_runs ON audit (id, run, action, time, kind) WHERE kind = 'run';
    INSERT INTO audit (time, project, run, via, kind, action, detail)
        SELECT created, project, id, '', 'run', 'start', '' FROM runs
        UNION ALL SELECT json_extract(state, '$.ended'), project, id, 'run', 'run', json_extract(state, '$.status'), ''
        FROM runs WHERE json_extract(state, '$.ended') AND json_extract(state, '$.status') NOT IN ('running', 'waiting')
        ORDER BY 1;
    """,
]


class Database(database.Database):
    async def _wait_for(self, statement: Awaitable[T]) -> T:
        """A runner that is told to stop still has to know what it wrote."""
        return await to_the_end(statement)


def connect(patience: float) -> AbstractAsyncContextManager[Database]:
    return Database.open(data_folder() / "journal.db", MIGRATIONS, patience)
