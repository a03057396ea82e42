"""Gathers what an agent should know for a task. Whatever part fails is left out, and said to be."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path
from typing import TypeVar

from aicode.config.memory_options import MemoryOptions
from aicode.context.briefing import entries, scanning
from aicode.context.briefing.code import Place
from aicode.context.briefing.model import Briefing, BriefingOptions
from aicode.context.briefing.project import add_project_files
from aicode.context.briefing.sheet import BYTES_A_TOKEN, Sheet
from aicode.context.library.entry import Entry
from aicode.context.library.library import load
from aicode.context.memory.memory import open_memory
from aicode.context.memory.model import Node
from aicode.errors import explain
from aicode.text import clip, plain

_MEMORIES, _LONGEST_MEMORY = 3, 900
_MEMORY_PATIENCE = 10
_CODE_HEADING = "Found by the task's words. A place to start, which may be wrong or incomplete."
_DEFAULTS = BriefingOptions()

_T = TypeVar("_T")


async def brief(task: str, root: Path, project: str, options: BriefingOptions = _DEFAULTS) -> Briefing:
    """`root` is the user's checkout. A long scan may be left going: see `background`."""
    if not options.tokens:
        return Briefing()
    problems: list[str] = []
    places, memories = await asyncio.gather(
        _or_nothing("The code graph", scanning.locate(task, root, problems, wait=options.wait_for_scan), problems),
        _or_nothing("The memory", _recall(task, root, project, options.memory, problems), problems),
    )
    room = options.tokens * BYTES_A_TOKEN
    stable = Sheet(room // 2)  # a fixed share, or it would differ from task to task
    if options.trusted:
        add_project_files(stable, root, problems)
    sheet = Sheet(room - room // 2 + stable.room)
    choosing = asyncio.to_thread(_choose, task, root, options, places, problems)
    chosen = await _or_nothing("The library", choosing, problems)

    for entry in [entry for entry, is_named in chosen if is_named]:
        entries.add_named(sheet, entry, root, problems)
    for node in memories:
        sheet.add(f'memory type="{node.type}"', clip(node.text, _LONGEST_MEMORY), "memory", node.id)
    _add_places(sheet, places)
    for entry in [entry for entry, is_named in chosen if not is_named]:
        entries.add_matching(sheet, entry, root)
    return Briefing(stable.text, sheet.text, stable.included + sheet.included, sorted(map(plain, problems)))


async def _or_nothing(part: str, work: Awaitable[list[_T]], problems: list[str]) -> list[_T]:
    try:
        return await work
    except Exception as error:  # a briefing is a help, and must never cost a run
        cause = "it took too long." if isinstance(error, TimeoutError) else explain(error)
        problems.append(f"{part} is left out of the briefing: {cause}")
        return []


async def _recall(
    task: str, root: Path, project: str, options: MemoryOptions | None, problems: list[str]
) -> list[Node]:
    if not options:
        return []
    async with asyncio.timeout(_MEMORY_PATIENCE), open_memory(project, root, options) as memory:
        hits = await memory.advice(task, limit=_MEMORIES)
        problems += [f"Memory: {notice}" for notice in memory.notices]
    return [hit.node for hit in hits]


def _choose(
    task: str, root: Path, options: BriefingOptions, places: list[Place], problems: list[str]
) -> list[tuple[Entry, bool]]:
    """Each entry, and whether it was asked for by name."""
    library = load(root, trusted=options.trusted, require_signature=options.require_signature)
    problems += library.problems
    named = entries.named(library, task, options.entries, problems)
    matching = entries.matching(library, task, [place.file for place in places if place.is_likely])
    return [(entry, entry in named) for entry in dict.fromkeys([*named, *matching])]


def _add_places(sheet: Sheet, places: list[Place]) -> None:
    for count in range(len(places), 0, -1):
        text = "\n".join([_CODE_HEADING, *(place.text for place in places[:count])])
        if sheet.add("code-map", text, "code", *(place.file for place in places[:count])):
            return
