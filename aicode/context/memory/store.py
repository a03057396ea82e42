"""Reads and writes the rows of one project and of the global scope. No other project's can be reached from here."""

import asyncio
import json
import os
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import msgspec

from aicode.config.database import Database
from aicode.config.paths import data_folder
from aicode.context.memory.model import Edge, Filter, Link, Node, Scope, Version, unquoted
from aicode.context.memory.schema import MIGRATIONS
from aicode.context.search.tokens import digest, terms

NO_PROJECT = "nowhere"
"""Holds the notes that are searched outside any repository, which must not pass for global memories."""
IN_LIST = "IN (SELECT value FROM json_each(?))"
FILES = """edges e CROSS JOIN nodes f ON f.number = e.target AND e.type = 'references' AND f.type = 'file'
           AND +f.project = n.project"""
"""Those of the node `n`. A global one has none, or its edges would show one project's paths to another."""
_FIELDS = ("id", "type", "origin", "source", "confirmed", "created", "updated", "uses", "used", "details", "text")
_COLUMNS = f"""{", ".join(f"n.{name}" for name in _FIELDS)}, n.project,
    (SELECT json_group_object(f.text, f.source) FROM {FILES} WHERE e.source = n.number)"""
_GIVEN = {name: f"json_extract(value, '$[{place}]')" for place, name in enumerate([*_FIELDS, "project"])}


class Store:
    def __init__(self, database: Database, project: str, root: Path | None) -> None:
        self.database, self.project, self.root = database, project or NO_PROJECT, root
        self.sql = database.run
        self.visible = f"+n.project IN ('', '{self.project}')"
        """The plus keeps SQLite from choosing an index by it."""
        self.writing = asyncio.Lock()

    def owner(self, scope: Scope) -> str:
        return self.project if scope == "project" else ""

    def where(self, only: Filter) -> tuple[str, tuple[object, ...]]:
        """A condition on the nodes `n`, with its values."""
        conditions = {
            f"n.type {IN_LIST}": json.dumps(only.types) if only.types else None,
            "n.project = ?": only.scope and self.owner(only.scope),
            "n.created >= ?": only.since,
            "n.created < ?": only.until,
            "n.confirmed != ?": "" if only.confirmed else None,
        }
        given = {condition: value for condition, value in conditions.items() if value is not None}
        return " AND ".join([self.visible, *given]), tuple(given.values())

    def number_of(self, id_in_sql: str) -> str:
        return (
            f"(SELECT number FROM nodes n WHERE n.id = {id_in_sql} AND {self.visible} ORDER BY n.project DESC LIMIT 1)"
        )

    async def changes(self) -> int:
        """Grows whenever any process adds, changes or removes a node."""
        return int((await self.sql("SELECT changes FROM clock"))[0][0])

    async def select(self, condition: str, *values: object) -> list[Node]:
        rows = await self.sql(f"SELECT {_COLUMNS} FROM nodes n WHERE {self.visible} AND {condition}", *values)
        return list(map(self._node, rows))

    async def numbered(self, numbers: Iterable[int]) -> dict[int, Node]:
        source = f"json_each(?) j CROSS JOIN nodes n ON n.number = j.value AND {self.visible}"
        rows = await self.sql(f"SELECT n.number, {_COLUMNS} FROM {source}", json.dumps(list(numbers)))
        return {row[0]: self._node(row[1:]) for row in rows}

    async def links(self, node_id: str, *, outgoing: bool, limit: int) -> list[Link]:
        near, far = ("source", "target") if outgoing else ("target", "source")
        source = f"edges x CROSS JOIN nodes n ON n.number = x.{far} AND {self.visible}"
        sql = f"SELECT x.type, {_COLUMNS} FROM {source} WHERE x.{near} = {self.number_of('?')}"
        rows = await self.sql(f"{sql} ORDER BY x.type, n.created DESC, n.text LIMIT ?", node_id, limit)
        return [Link(row[0], self._node(row[1:]), outgoing) for row in rows]

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        async with self.writing:
            try:
                await self.sql("BEGIN IMMEDIATE")
                yield
                await self.sql("COMMIT")
            finally:
                await self.database.connection.rollback()

    async def put(self, nodes: Iterable[Node], *, on_conflict: str = "NOTHING", revive: bool = False) -> int:
        """Each text loses its secrets, and what was forgotten stays so. Returns how many were written."""
        from aicode.context.memory.redaction import Redactor

        redactor, now = Redactor(), time.time()
        dated = (msgspec.structs.replace(n, created=n.created or now, updated=n.updated or now) for n in nodes)
        rows = [[*(getattr(n, name) for name in _FIELDS), self.owner(n.scope)] for n in map(redactor.node, dated)]
        forgotten = f"SELECT 1 FROM forgotten f WHERE f.id = {_GIVEN['id']} AND f.project = {_GIVEN['project']}"
        sql = f"""INSERT INTO nodes ({", ".join(_GIVEN)}, digest)
                  SELECT {", ".join(_GIVEN.values())}, digest({_GIVEN["text"]}) FROM json_each(?)
                  WHERE {revive} OR NOT EXISTS ({forgotten})
                  ON CONFLICT (id, project) DO {on_conflict} RETURNING 1"""
        return len(await self.sql(sql, json.dumps(rows)))

    async def connect(self, edges: Iterable[Edge]) -> int:
        """Passes over an edge with a missing end. Returns how many are new."""
        source, target = (self.number_of(f"json_extract(j.value, '$.{end}')") for end in ("source", "target"))
        sql = f"""INSERT OR IGNORE INTO edges
                  SELECT {source}, json_extract(j.value, '$.type'), {target} FROM json_each(?) j RETURNING 1"""
        return len(await self.sql(sql, msgspec.json.encode(list(edges)).decode()))

    async def versions(self, node_id: str) -> list[Version]:
        sql = f"SELECT type, text, written FROM versions WHERE node = {self.number_of('?')} ORDER BY written"
        return [Version(*row) for row in await self.sql(sql, node_id)]

    def is_gone(self, path: str, proposed_by: str = "") -> bool:
        """A file that a run made, and that the user has not taken yet, has not gone: it has not come."""
        return self.root is not None and not proposed_by and not os.path.lexists(self.root / path)

    def _node(self, row: Sequence[Any]) -> Node:
        fields = dict(zip(_FIELDS, row, strict=False))
        fields["details"], files = json.loads(fields["details"]), json.loads(row[-1])
        places = {fields["text"]: fields["source"]} if fields["type"] == "file" else files
        stale = bool(places) and all(self.is_gone(*place) for place in places.items())
        return Node(**fields, scope="project" if row[-2] else "global", files=tuple(sorted(files)), stale=stale)


def memory_file() -> Path:
    return data_folder() / "memory.db"


@asynccontextmanager
async def open_store(project: str, root: Path | None, patience: float = 10) -> AsyncIterator[Store]:
    if project and not project.isalnum():  # it is written into SQL
        raise ValueError(f"{project!r} is no project's id")
    async with Database.open(memory_file(), MIGRATIONS, patience) as database:
        for function in (terms, digest, unquoted):
            await database.connection.create_function(function.__name__, 1, function, deterministic=True)
        await database.run("PRAGMA secure_delete = ON")
        await database.run("PRAGMA mmap_size = 1000000000")
        yield Store(database, project, root)
