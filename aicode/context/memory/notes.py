"""Mirrors the folders of notes that the config names. Only files that have changed are read, and none is written."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from aicode.context.memory.model import Node, id_for
from aicode.context.memory.store import IN_LIST, Store
from aicode.errors import UsageError
from aicode.text import plain


async def read_notes(store: Store, folders: Sequence[str]) -> list[str]:
    """Returns what could not be read."""
    known = dict(await store.sql("SELECT path, stamp FROM notes WHERE project = ?", store.project))
    if not (folders or known):
        return []
    from aicode.context.memory.documents import Document

    notices = [f"There is no folder {each}. Correct `memory.notes`." for each in folders if not Path(each).is_dir()]
    present, nodes, read = _stamps(folders), list[Node](), dict[str, str]()
    for name, (path, stamp, modified) in present.items():
        if known.get(name) != stamp:
            try:
                nodes += (_node(name, text, modified) for text in Document.read(Path(path)).passages())
                read[name] = stamp
            except UsageError as error:
                notices.append(f"A note was left out. {error}")
    outdated = [name for name, stamp in known.items() if name not in present or present[name][1] != stamp]
    if outdated or read:
        async with store.transaction():
            await _replace(store, json.dumps(outdated), nodes, read)
    return notices


def _stamps(folders: Sequence[str]) -> dict[str, tuple[str, str, float]]:
    from aicode.context.memory.documents import files_in

    found = {}
    for path in (path for folder in folders for path in files_in(Path(folder))):
        with suppress(FileNotFoundError):
            status = os.stat(path)  # noqa: PTH116
            found[plain(path)] = path, f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}", status.st_mtime
    return found


def _node(path: str, text: str, modified: float) -> Node:
    name = id_for("note", path, text)
    return Node(id=name, type="concept", text=text, origin="note", source=path, confirmed="user", created=modified)


async def _replace(store: Store, outdated: str, nodes: list[Node], stamps: dict[str, str]) -> None:
    """A passage that is as it was stays, with its uses and its edges."""
    gone = f"project = ? AND origin = 'note' AND source {IN_LIST} AND id NOT {IN_LIST}"
    await store.sql(f"DELETE FROM nodes WHERE {gone}", store.project, outdated, json.dumps([n.id for n in nodes]))
    await store.put(nodes)
    await store.sql(f"DELETE FROM notes WHERE project = ? AND path {IN_LIST}", store.project, outdated)
    await store.sql("REPLACE INTO notes SELECT ?, key, value FROM json_each(?)", store.project, json.dumps(stamps))
