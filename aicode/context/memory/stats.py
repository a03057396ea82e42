"""Counts of what the memory holds."""

from collections import Counter

from msgspec import Struct

from aicode.context.memory.store import FILES, Store
from aicode.text import counted


class Stats(Struct, frozen=True):
    nodes: int
    edges: int
    confirmed: int
    stale: int
    uses: int
    by_type: dict[str, int]
    by_edge: dict[str, int]
    by_scope: dict[str, int]
    by_day: dict[str, int]
    """How many were added on each local day, oldest first."""
    bytes: int
    """Of the one file that all projects share."""

    @property
    def summary(self) -> str:
        parts = {"global": self.by_scope.get("global", 0), "confirmed": self.confirmed, "stale": self.stale}
        some = ", ".join(f"{count:,} {name}" for name, count in parts.items())
        return f"{counted(self.nodes, 'node')} ({some}) and {counted(self.edges, 'edge')}."

    def over_time(self, most: int) -> dict[str, int]:
        """By day, month or year: the finest of which there are not too many."""
        for length in (len("2027-01-31"), len("2027-01"), len("2027")):
            counts: Counter[str] = Counter()
            for day, count in self.by_day.items():
                counts[day[:length]] += count
            if len(counts) <= most:
                break
        return counts


async def stats_of(store: Store) -> Stats:
    own = f"nodes n WHERE {store.visible}"

    async def count(what: str, source: str = own, order: str = "2 DESC, 1") -> dict[str, int]:
        return dict(await store.sql(f"SELECT {what}, count(*) FROM {source} GROUP BY 1 ORDER BY {order}"))

    ends = " ".join(
        f"JOIN (SELECT number FROM nodes n INDEXED BY nodes_to_filter WHERE {store.visible}) {end}"
        f" ON {end}.number = e.{end}"
        for end in ("source", "target")
    )
    by_type, by_edge = await count("type"), await count("e.type", f"edges e {ends}")
    by_scope = await count("iif(project = '', 'global', 'project')")
    by_day = await count("date(created, 'unixepoch', 'localtime')", order="1")
    [(confirmed, uses)] = await store.sql(f"SELECT total(confirmed != ''), total(uses) FROM {own}")
    [(size,)] = await store.sql("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    totals = sum(by_type.values()), sum(by_edge.values()), int(confirmed), await _stale(store), int(uses)
    return Stats(*totals, by_type, by_edge, by_scope, by_day, size)


async def _stale(store: Store) -> int:
    files = await store.sql(f"SELECT number, text FROM nodes n WHERE type = 'file' AND source = '' AND {store.visible}")
    if not (gone := ",".join(str(number) for number, path in files if store.is_gone(path))):
        return 0
    sql = f"""SELECT count(*) FROM nodes n WHERE {store.visible} AND iif(n.type = 'file', n.number IN ({gone}),
              (SELECT min(f.number IN ({gone})) FROM {FILES} WHERE e.source = n.number))"""
    return int((await store.sql(sql))[0][0])
