"""Takes in what a run has taught. Doing so again brings it up to date, and leaves the user's edits alone."""

import json
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from aicode.context.memory.model import Edge, Node, file_node, unquoted
from aicode.context.memory.store import IN_LIST, Store

_RENEW = """UPDATE SET details = excluded.details, confirmed = iif(updated = created, excluded.confirmed, confirmed)
            WHERE details != excluded.details OR confirmed != excluded.confirmed"""


async def keep(store: Store, run_id: str, nodes: Sequence[Node], edges: Sequence[Edge], files: Collection[str]) -> None:
    async with store.transaction():
        tasks = json.dumps([node.id for node in nodes if node.type == "task"])
        if await store.sql(f"SELECT 1 FROM forgotten WHERE project = ? AND id {IN_LIST}", store.project, tasks):
            nodes = [replace(node, text=unquoted(node.text)) for node in nodes]
        await store.put(nodes, on_conflict=_RENEW)
        sql = f"SELECT id FROM nodes WHERE +project = ? AND id {IN_LIST}"
        kept = {name for (name,) in await store.sql(sql, store.project, json.dumps([node.id for node in nodes]))}
        wanted = {edge.target for edge in edges if edge.source in kept}  # or a forgotten memory's files would return
        places = [file_node(path, proposed_by=run_id * store.is_gone(path)) for path in sorted(files)]
        arrived = "UPDATE SET source = '' WHERE excluded.source = '' AND source != ''"
        await store.put([place for place in places if place.id in wanted], on_conflict=arrived)
        await store.connect(edges)
