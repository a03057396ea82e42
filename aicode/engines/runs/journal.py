"""The record of every run. Runners write it and front ends read it, so live and past runs look alike."""

import asyncio
import json
import os
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Literal, TypeVar

import msgspec

from aicode.engines.checks.evidence import Evidence
from aicode.engines.runs import audit
from aicode.engines.runs.database import Database, connect
from aicode.engines.runs.events import Entry, Event, Say
from aicode.engines.runs.ledger import Ledger, load
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.state import State, Step
from aicode.engines.secrets import Secrets

T = TypeVar("T")
FactKind = Literal["trust", "known_failure", "baseline", "rest"]


class Journal(Ledger):
    def __init__(self, database: Database) -> None:
        super().__init__(database, Secrets(os.environ))
        self._saving = asyncio.Lock()

    async def version(self) -> int:
        """Changes whenever another connection writes."""
        return int((await self._sql("PRAGMA data_version"))[0][0])

    async def save(self, state: State) -> None:
        async with self._saving:  # or one lane's save, held up by a busy database, could undo another's
            earlier = await self._sql("SELECT state FROM runs WHERE id = ?", state.id)
            deeds = list(audit.of_state(load(earlier[0][0], State) if earlier else None, state))
            values = state.id, state.project, state.created, self._dump(state)
            await self._sql("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)", *values)
            await self.audit(deeds)

    async def state(self, run: str) -> State:
        return load((await self._sql("SELECT state FROM runs WHERE id = ?", run))[0][0], State)

    async def states(self, project: str | None, limit: int = -1) -> list[State]:
        """Newest first. None stands for every project."""
        where, values = ("", []) if project is None else ("WHERE project = ?", [project])
        rows = await self._sql(f"SELECT state FROM runs {where} ORDER BY created DESC LIMIT ?", *values, limit)
        return [load(state, State) for (state,) in rows]

    async def latest_states(self) -> list[State]:
        """The newest run of each project."""
        sql = "SELECT state FROM runs WHERE rowid IN (SELECT id FROM (SELECT rowid AS id, max(created) FROM runs"
        return [load(state, State) for (state,) in await self._sql(f"{sql} GROUP BY project))")]

    async def ids_beginning(self, prefix: str) -> list[tuple[str, str]]:
        """Each id with its project."""
        return await self._sql("SELECT id, project FROM runs WHERE id >= ? AND id < ?", prefix, f"{prefix}~")

    async def save_document(self, run: str, document: msgspec.Struct) -> None:
        """A run has one of each class."""
        if isinstance(document, Plan):
            self._mind_keys(document)
        name = type(document).__name__.lower()
        await self._sql("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", run, name, self._dump(document))

    async def document(self, run: str, shape: type[T]) -> T | None:
        rows = await self._sql("SELECT data FROM documents WHERE run = ? AND name = ?", run, shape.__name__.lower())
        return load(rows[0][0], shape) if rows else None

    async def plan(self, run: str) -> Plan:
        plan = await self.document(run, Plan)
        assert plan, "a run's plan is saved before the run is"
        self._mind_keys(plan)
        return plan

    async def evidence(self, run: str) -> Evidence | None:
        return await self.document(run, Evidence)

    async def forget_evidence(self, run: str) -> None:
        await self._sql("DELETE FROM documents WHERE run = ? AND name = 'evidence'", run)

    async def save_step(self, run: str, step: Step, result: object = None) -> None:
        sql = "INSERT OR REPLACE INTO steps VALUES (?, ?, ?, ?) RETURNING id"
        [(step.id,)] = await self._sql(sql, step.id or None, run, self._dump(step), self._dump(result))

    async def steps(self, run: str) -> list[Step]:
        rows = await self._sql("SELECT json_set(step, '$.id', id) FROM steps WHERE run = ? ORDER BY id", run)
        return [load(step, Step) for (step,) in rows]

    async def result(self, step: Step, shape: type[T]) -> T:
        return load((await self._sql("SELECT result FROM steps WHERE id = ?", step.id))[0][0], shape)

    async def append(self, run: str, events: Sequence[tuple[int, Event]]) -> None:
        rows = [(run, step, len(text), text) for step, event in events if (text := self._dump(event))]
        places = ", ".join(["(?, ?, ?, ?)"] * len(rows))
        values = (value for row in rows for value in row)
        await self._sql(f"INSERT INTO events (run, step, size, event) VALUES {places}", *values)

    async def events(self, run: str, after: int = 0, step: int | None = None, limit: int = 200) -> list[Entry]:
        sql = "SELECT id, step, event FROM events WHERE run = ? AND id > ? AND step = coalesce(?, step) ORDER BY id"
        rows = await self._sql(f"{sql} LIMIT ?", run, after, step, limit)
        return [Entry(number, owner, msgspec.convert(json.loads(event), Event)) for number, owner, event in rows]

    async def tail(self, run: str, size: int, step: int | None = None) -> int:
        """The id to read after, for about the last `size` characters of events. 0 when that is all of them."""
        sql = """
            SELECT id FROM (SELECT id, sum(size) OVER (ORDER BY id DESC) - size AS later
                            FROM events WHERE run = ? AND step = coalesce(?, step))
            WHERE later >= ? LIMIT 1"""
        rows = await self._sql(sql, run, step, size)
        return int(rows[0][0]) if rows else 0

    async def post(self, run: str, command: Say) -> int:
        await self.plan(run)  # it names the keys to hide
        sql = "INSERT INTO commands (run, command) VALUES (?, ?) RETURNING id"
        deed = audit.of_message(await self.state(run), command)  # first, while its question still stands
        [(number,)] = await self._sql(sql, run, self._dump(command))
        await self.audit([deed])
        return int(number)

    async def commands(self, run: str, after: int) -> list[tuple[int, Say]]:
        rows = await self._sql("SELECT id, command FROM commands WHERE run = ? AND id > ? ORDER BY id", run, after)
        return [(number, load(command, Say)) for number, command in rows]

    async def remember(self, project: str, kind: FactKind, items: Iterable[str], value: object = None) -> None:
        sql = "INSERT OR REPLACE INTO facts SELECT ?, ?, value, ?, ? FROM json_each(?)"
        await self._sql(sql, project, kind, self._dump(value), time.time(), self._dump(items := list(items)))
        await self.audit(audit.of_facts(kind, items), project)

    async def facts(self, project: str, kind: FactKind) -> set[str]:
        return {
            item for (item,) in await self._sql("SELECT item FROM facts WHERE project = ? AND kind = ?", project, kind)
        }

    async def fact(self, project: str, kind: FactKind, item: str, shape: type[T], max_age: float) -> T | None:
        sql = "SELECT value FROM facts WHERE project = ? AND kind = ? AND item = ? AND created > ?"
        rows = await self._sql(sql, project, kind, item, time.time() - max_age)
        return load(rows[0][0], shape) if rows else None

    async def forget(self, project: str | None, kind: FactKind, item: str | None = None) -> None:
        sql = "DELETE FROM facts WHERE project = coalesce(?, project) AND kind = ? AND item = coalesce(?, item)"
        await self._sql(sql, project, kind, item)
        if kind == "trust":
            await self.audit([audit.Deed("approval", "revoke", item or "")], project)

    def _mind_keys(self, plan: Plan) -> None:
        self.secrets.add(agent.key_variable for agent in plan.agents.values())

    def _dump(self, value: object) -> str:
        # The standard encoder, since a file's name need not be UTF-8.
        return json.dumps(self.secrets.hide(msgspec.to_builtins(value)), separators=(",", ":"))


@asynccontextmanager
async def open_journal(patience: float = 10) -> AsyncIterator[Journal]:
    async with connect(patience) as database:
        yield Journal(database)
