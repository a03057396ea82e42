"""A run's events for a screen that follows several steps at once, at a cost that a flood of output does not raise."""

import json
from collections.abc import Sequence

import msgspec

from aicode.engines.agents.interface import Notice
from aicode.engines.runs.events import Entry, Event
from aicode.engines.runs.journal import Journal

_ROOM = 500_000
"""In characters."""
_SQL = """
    SELECT id, step, CASE WHEN later < ? OR json_extract(event, '$.type') NOT IN ('text', 'tool_result') THEN event END
    FROM (SELECT id, sum(size) OVER (ORDER BY id DESC) - size AS later FROM events
          WHERE run = ? AND id > ? AND id <= ? AND step IN (SELECT value FROM json_each(?)))
    JOIN events USING (id) ORDER BY id"""


async def latest_event(journal: Journal, run: str) -> int:
    """Every event up to this one belongs to a step that is in the journal by now."""
    return int((await journal.database.run("SELECT coalesce(max(id), 0) FROM events WHERE run = ?", run))[0][0])


async def excerpt(journal: Journal, run: str, steps: Sequence[int], after: int, until: int) -> list[Entry]:
    """Of what the agents and their tools wrote, only the last part. A notice stands for the rest of each step's."""
    entries, shortened = list[Entry](), set[int]()
    rows = await journal.database.run(_SQL, _ROOM, run, after, until, json.dumps(steps)) if after < until else []
    for number, step, event in rows:
        if event:
            entries.append(Entry(number, step, msgspec.convert(json.loads(event), Event)))
        elif step not in shortened:
            shortened.add(step)
            entries.append(Entry(number, step, Notice(f"Earlier output is in `aicode show {run} --transcript`.")))
    return entries
