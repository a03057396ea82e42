"""Gathers what an agent should know for a task. Whatever part fails is left out, and said to be."""

import asyncio
from collections.abc import Awaitable
from functools import partial
from pathlib import Path
from typing import TypeVar

from aicode.context.briefing import entries, scanning
from aicode.context.briefing.code import Place, places_changed, places_for
from aicode.context.briefing.memories import recall
from aicode.context.briefing.model import Briefing, BriefingOptions
from aicode.context.briefing.project import add_project_files
from aicode.context.briefing.sheet import BYTES_A_TOKEN, Sheet
from aicode.context.code.query.reach import Ranges
from aicode.context.library.entry import Entry
from aicode.context.library.library import load
from aicode.errors import explain
from aicode.text import clip, plain

_LONGEST_MEMORY = 900
_MOST_FILES = 200
_CODE_HEADING = "Found by the task's words. A place to start, which may be wrong or incomplete."
_CHANGE_HEADING = "Around the symbols that were changed. It may be incomplete."
_DEFAULTS = BriefingOptions()

_T = TypeVar("_T")


async def brief(
    task: str, root: Path, project: str, options: BriefingOptions = _DEFAULTS, *, review_base: str | None = None
) -> Briefing:
    """`root` is the user's checkout. A long scan may be left going: see `background`.

    With a `review_base` it is about what has changed since that commit. It counts no use of a memory: see `memories`.
    """
    if not options.tokens:
        return Briefing()
    problems: list[str] = []
    change = None if review_base is None else await _change(root, review_base, problems)
    ask = partial(places_for, task=task) if change is None else partial(places_changed, change=change)
    places, memories = await asyncio.gather(
        _or_nothing("The code graph", scanning.locate(ask, root, problems, wait=options.wait_for_scan), problems),
        _or_nothing("The memory", recall(task, root, project, options, change, problems), problems),
    )
    room = options.tokens * BYTES_A_TOKEN
    stable = Sheet(room // 2)  # a fixed share, or it would differ from task to task
    if options.trusted:
        add_project_files(stable, root, problems)
    sheet = Sheet(room - room // 2 + stable.room)
    files = list(change or (place.file for place in places if place.is_likely))[:_MOST_FILES]
    chosen = await _or_nothing(
        "The library", asyncio.to_thread(_choose, task, root, options, files, problems), problems
    )

    for entry in [entry for entry, is_named in chosen if is_named]:
        entries.add_named(sheet, entry, root, problems)
    for node in memories:
        sheet.add(f'memory type="{node.type}"', clip(node.text, _LONGEST_MEMORY), "memory", node.id)
    _add_places(sheet, _CODE_HEADING if change is None else _CHANGE_HEADING, places)
    for entry in [entry for entry, is_named in chosen if not is_named]:
        entries.add_matching(sheet, entry, root)
    return Briefing(stable.text, sheet.text, stable.included + sheet.included, sorted(map(plain, problems)))


async def _change(root: Path, base: str, problems: list[str]) -> Ranges:
    """`base` is empty before the first commit."""
    from aicode.context.code.query.history import changes_since

    finding = asyncio.to_thread(lambda: list(changes_since(root, base).items()) if base else [])
    return dict(await _or_nothing("The change", finding, problems))


async def _or_nothing(part: str, work: Awaitable[list[_T]], problems: list[str]) -> list[_T]:
    try:
        return await work
    except Exception as error:  # a briefing is a help, and must never cost a run
        cause = "it took too long." if isinstance(error, TimeoutError) else explain(error)
        problems.append(f"{part} is left out of the briefing: {cause}")
        return []


def _choose(
    task: str, root: Path, options: BriefingOptions, files: list[str], problems: list[str]
) -> list[tuple[Entry, bool]]:
    """Each entry, and whether it was asked for by name."""
    library = load(root, trusted=options.trusted, require_signature=options.require_signature)
    problems += library.problems
    named = entries.named(library, task, options.entries, problems)
    matching = entries.matching(library, task, files)
    return [(entry, entry in named) for entry in dict.fromkeys([*named, *matching])]


def _add_places(sheet: Sheet, heading: str, places: list[Place]) -> None:
    for count in range(len(places), 0, -1):
        text = "\n".join([heading, *(place.text for place in places[:count])])
        if sheet.add("code-map", text, "code", *(place.file for place in places[:count])):
            return
