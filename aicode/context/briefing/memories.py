"""The memory's part of a briefing."""

import asyncio
from pathlib import Path

from aicode.context.briefing.model import Briefing, BriefingOptions
from aicode.context.code.query.reach import Ranges
from aicode.context.memory.memory import open_memory
from aicode.context.memory.model import Node

_MOST, _CANDIDATES = 3, 50
_PATIENCE = 10


async def recall(
    task: str, root: Path, project: str, options: BriefingOptions, change: Ranges | None, problems: list[str]
) -> list[Node]:
    if not options.memory:
        return []
    files = list(change or ())
    topic = " ".join([task, *(Path(file).stem for file in files)])
    async with asyncio.timeout(_PATIENCE), open_memory(project, root, options.memory) as memory:
        nodes = [hit.node for hit in await memory.advice(topic, limit=_CANDIDATES, files=files, given=False)]
        problems += [f"Memory: {notice}" for notice in memory.notices]
    if change is not None:
        nodes = [node for node in nodes if not _is_a_stranger_s(node, root, change, trusted=options.trusted)]
    return nodes[:_MOST]


def _is_a_stranger_s(node: Node, root: Path, change: Ranges, *, trusted: bool) -> bool:
    """A review needs no trust, and the author of a change must not brief its reviewer."""
    if node.origin != "note" or not Path(node.source).is_relative_to(root):
        return False
    return not trusted or str(Path(node.source).relative_to(root)) in change


async def count_uses(briefing: Briefing, project: str) -> None:
    """Once an agent is given it, which a preview never is."""
    if ids := [each.name for each in briefing.included if each.kind == "memory"]:
        async with open_memory(project, None) as memory:
            await memory.count_use(ids)
