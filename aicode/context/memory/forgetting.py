"""Chooses what to prune, and removes memories so that nothing of their text is left in any file."""

import json
import time
from collections.abc import Sequence

from msgspec import Struct

from aicode.config.database import DatabaseError
from aicode.context.memory.model import Node, Scope
from aicode.context.memory.store import IN_LIST, Store

_DAY = 86400
_OWN = "n.origin != 'note' AND n.type != 'file'"
"""Notes follow their files, and a learned file goes with the last memory that references it."""


class Rules(Struct, frozen=True, kw_only=True):
    older_than: float | None = None
    unused_for: float | None = None
    """Both in days."""
    duplicates: bool = False
    stale: bool = False
    scope: Scope = "project"


class Doomed(Struct, frozen=True):
    node: Node
    why: str
    heir: str = ""
    """For a duplicate: the memory that stays, and takes over its edges."""


async def doomed_by(store: Store, rules: Rules) -> list[Doomed]:
    own, owner = f"{_OWN} AND n.project = ?", store.owner(rules.scope)
    found: dict[str, Doomed] = {}
    for why, days, moment in (
        ("old", rules.older_than, "n.updated"),
        ("unused", rules.unused_for, "max(n.updated, coalesce(n.used, 0))"),
    ):
        if days is not None:
            nodes = await store.select(f"{own} AND {moment} < ?", owner, time.time() - days * _DAY)
            found = {node.id: Doomed(node, why) for node in nodes} | found
    if rules.stale or rules.duplicates:
        first: dict[tuple[str, str], Node] = {}
        for node in sorted(await store.select(own, owner), key=_worth):
            if rules.stale and node.stale:
                found.setdefault(node.id, Doomed(node, "stale"))
            elif rules.duplicates and node.id not in found:
                # Two runs of one task are two events, so a task is a duplicate only of itself.
                kind = node.id if node.type == "task" and node.origin == "run" else node.type
                if (heir := first.setdefault((kind, " ".join(node.text.split()).rstrip(".")), node)) is not node:
                    found[node.id] = Doomed(node, "duplicate", heir.id)
    return list(found.values())


def _worth(node: Node) -> tuple[bool, bool, int, float]:
    return not node.confirmed, node.stale, -node.uses, node.created


async def prune(store: Store, doomed: Sequence[Doomed]) -> int:
    heirs = json.dumps({each.node.id: each.heir for each in doomed if each.heir})
    old, new = store.number_of("j.key"), store.number_of("j.value")
    async with store.transaction():
        for end, other in (("source", "target"), ("target", "source")):
            sql = f"""INSERT OR IGNORE INTO edges ({end}, type, {other}) SELECT {new}, e.type, e.{other}
                      FROM json_each(?) j CROSS JOIN edges e ON e.{end} = {old} WHERE e.{other} != {new}"""
            await store.sql(sql, heirs)
        return await _remove(store, [each.node for each in doomed])


async def forget(store: Store, nodes: Sequence[Node]) -> int:
    """A learned mistake takes its fix along, which repeats its words."""
    fixes = [
        link.node
        for node in nodes
        for link in await store.links(node.id, outgoing=True, limit=-1)
        if link.type == "fixed_by" and link.node.origin == "run" and link.node.source == node.source
    ]
    async with store.transaction():
        for task in (node for node in nodes if node.origin == "run"):
            await _unquote(store, task)
        return await _remove(store, [*nodes, *fixes])


async def _unquote(store: Store, task: Node) -> None:
    """What was learned from a task stays, without its words."""
    lessons = f"SELECT source FROM edges WHERE type = 'learned_from' AND target = {store.number_of('?')}"
    learned = f"SELECT number FROM nodes WHERE origin = 'run' AND source = ? AND number IN ({lessons})"
    for change in (
        "versions SET text = unquoted(text) WHERE node",
        "nodes SET text = unquoted(text), digest = digest(unquoted(text)) WHERE number",
    ):
        await store.sql(f"UPDATE {change} IN ({learned})", task.source, task.id)


async def forget_project(store: Store) -> int:
    async with store.transaction():
        await store.sql("DELETE FROM notes WHERE project = ?", store.project)
        return await _remove_where(store, "n.project = ?", store.project, remember="n.origin = 'run'")


async def _remove(store: Store, nodes: Sequence[Node]) -> int:
    numbers = f"SELECT {store.number_of('j.value')} FROM json_each(?) j"
    count = await _remove_where(store, f"n.number IN ({numbers})", json.dumps([node.id for node in nodes]))
    files = json.dumps(list({path for node in nodes for path in node.files}))
    orphans = f"project = ? AND type = 'file' AND origin = 'run' AND text {IN_LIST}"
    linked = "SELECT 1 FROM edges WHERE target = number UNION ALL SELECT 1 FROM edges WHERE source = number"
    await store.sql(f"DELETE FROM nodes WHERE {orphans} AND NOT EXISTS ({linked})", store.project, files)
    return count


async def _remove_where(store: Store, where: str, value: str, remember: str = "n.origin IN ('run', 'ingest')") -> int:
    """The ids of what could be learned again are kept, so that it is not."""
    sql = f"INSERT OR IGNORE INTO forgotten SELECT id, project FROM nodes n WHERE {where} AND {remember} AND {_OWN}"
    await store.sql(sql, value)
    return len(await store.sql(f"DELETE FROM nodes AS n WHERE {where} RETURNING 1", value))


async def wipe(store: Store) -> None:
    """A deleted row lives on in the full-text index, among the vectors, in free pages and in the log."""
    async with store.writing:
        await store.sql("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM nodes)")
        await store.sql("INSERT INTO texts (texts) VALUES ('rebuild')")
        await store.sql("VACUUM")
        deadline = time.monotonic() + store.database.patience
        while (await store.sql("PRAGMA wal_checkpoint(TRUNCATE)"))[0][0]:  # each try waits a little for readers
            if time.monotonic() > deadline:
                raise DatabaseError(
                    f"It is forgotten, but another program is reading {store.database.path}, so its text is still "
                    "on disk. Close that program, then: aicode memory prune"
                )
