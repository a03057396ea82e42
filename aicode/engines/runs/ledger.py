"""The journal's audit trail, and its reads of many runs at once."""

import gc
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, TypeVar

import msgspec
from msgspec.structs import asdict, astuple, replace

from aicode.engines.runs import logfile
from aicode.engines.runs.audit import LONGEST_DETAIL, Deed, Kind
from aicode.engines.runs.database import Database, DatabaseError
from aicode.engines.runs.history import Past
from aicode.engines.runs.state import State, Step
from aicode.engines.secrets import Secrets
from aicode.text import one_line

if TYPE_CHECKING:
    from aicode.engines.runs.discretion import Discretion

T = TypeVar("T")
_IN = "IN (SELECT value FROM json_each(?))"


class Ledger:
    usual_way_in: ClassVar[str] = "terminal"

    def __init__(self, database: Database, secrets: Secrets) -> None:
        self.database, self.secrets, self._sql = database, secrets, database.run
        self.via = self.usual_way_in
        """How the user reached whatever is done through this connection."""

    async def audit(self, deeds: Iterable[Deed], project: str | None = None) -> None:
        """Into the trail and the log. They are done by now, so a failure to say so is no failure of theirs."""
        if not (deeds := [replace(it, detail=self.discreet(it.detail), via=it.via or self.via) for it in deeds]):
            return
        for deed in deeds:
            logfile.write(f"{deed.kind}.{deed.action}", run=deed.run or None, via=deed.via, detail=deed.detail)
        row = "(?, ?, ?, ?, ?, ?, coalesce(?, (SELECT project FROM runs WHERE id = ?), ''))"
        sql = f"INSERT INTO audit ({', '.join(asdict(deeds[0]))}, project) VALUES {', '.join([row] * len(deeds))}"
        try:
            await self._sql(sql, *(value for deed in deeds for value in (*astuple(deed), project, deed.run)))
        except DatabaseError as error:
            logfile.write("audit.lost", "error", detail=str(error))

    def discreet(self, text: str) -> str:
        """One line, without the keys of the environment or anything else that looks like a secret."""
        return text and one_line(self._redactor.output(self.secrets.hide_in(text)[:20_000]), LONGEST_DETAIL)

    async def trail(
        self,
        projects: Sequence[str] | None,
        run: str = "",
        kinds: Sequence[Kind] = (),
        since: float = 0,
        limit: int = -1,
    ) -> list[Deed]:
        """Newest first: of one run, or else of these projects, or else of all."""
        where, values = ("run = ?", [run]) if run else _of(projects)
        sql = f"SELECT kind, action, detail, run, via, time FROM audit WHERE {where} AND time >= ?"
        sql, values = (
            (f"{sql} AND kind {_IN}", [*values, since, json.dumps(kinds)]) if kinds else (sql, [*values, since])
        )
        return [Deed(*row) for row in await self._sql(f"{sql} ORDER BY id DESC LIMIT ?", *values, limit)]

    async def run_marks(self, after: int) -> list[tuple[int, str, str, float]]:
        """Each beginning and ending of any run, in order: its id, the run, the action and the time."""
        return await self._sql(
            "SELECT id, run, action, time FROM audit WHERE kind = 'run' AND id > ? ORDER BY id", after
        )

    async def pasts(
        self, projects: Sequence[str] | None, since: float = 0, after: int = 0, also: Sequence[str] = ()
    ) -> tuple[int, list[Past]]:
        """The number of the latest save, and the runs that were saved `after` that number, or are named in `also`."""
        where, values = _of(projects)
        where += f" AND created >= ? AND (runs.rowid > ? OR runs.rowid IN (SELECT rowid FROM runs WHERE id {_IN}))"
        values += [since, after, json.dumps(also)]
        rows = await self._sql(f"SELECT rowid, id, state FROM runs WHERE {where}", *values)
        steps = f"""
            SELECT run, steps.id, step, iif(json_extract(step, '$.ok'), NULL, json_extract(result, '$.failure.kind'))
            FROM runs CROSS JOIN steps ON run = runs.id WHERE {where} AND json_extract(step, '$.kind') = 'agent'"""
        return max((row[0] for row in rows), default=0), _pasts(rows, await self._sql(steps, *values))

    @cached_property
    def _redactor(self) -> "Discretion":
        from aicode.engines.runs.discretion import Discretion

        return Discretion()


def load(text: str, shape: type[T]) -> T:
    with suppress(msgspec.DecodeError):  # four times as quick, but a file's name need not be UTF-8
        return msgspec.json.decode(text, type=shape)
    return msgspec.convert(json.loads(text), shape)


def _pasts(runs: list[tuple[int, str, str]], steps: list[tuple[str, int, str, str | None]]) -> list[Past]:
    was_collecting = gc.isenabled()
    gc.disable()  # none of this is garbage, and looking for some doubles the time
    try:
        found = {run: Past(load(state, State)) for _, run, state in runs}
        for run, number, text, failure in steps:
            if past := found.get(run):
                past.steps.append(step := load(text, Step))
                step.id = number
                if failure:
                    past.failures[number] = failure
        return list(found.values())
    finally:
        if was_collecting:
            gc.enable()


def _of(projects: Sequence[str] | None) -> tuple[str, list[object]]:
    if projects is None:
        return "1", []
    return f"project IN ({', '.join('?' * len(projects))})", [*projects]
