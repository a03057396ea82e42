"""Turns the stored graph into that of a commit, by reading only the files whose content differs."""

import os
import sqlite3
import tempfile
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from aicode.context.code.cache import Progress
from aicode.context.code.languages import language_of
from aicode.context.code.listing import OWN_IGNORE_FILES, Listing
from aicode.context.code.scan import Scanner


@dataclass(frozen=True)
class Version:
    blobs: Mapping[str, str]
    """Git's id for the content of each file."""
    export: Callable[[list[str], Path], object]
    """Writes those files into that folder."""
    apart: tuple[str, ...] = ()
    """Folders, each with its last slash, that a commit cannot hold. They are taken as they are on disk."""


def turn_into(
    db: sqlite3.Connection, root: Path, version: Version, edited: Collection[str], progress: Progress
) -> None:
    stored = {path: digest.hex() for path, digest in db.execute("SELECT path, digest FROM files")}
    differing = {
        path
        for path, blob in version.blobs.items()
        if stored.get(path) != blob
        and language_of(path)
        # One that is on disk and not in the graph is ignored.
        and (path in stored or path in edited or not os.path.lexists(root / path))
    }
    progress("Reading", 0, len(differing))
    rules = [path for path in version.blobs if path.endswith(OWN_IGNORE_FILES)]
    with tempfile.TemporaryDirectory() as scratch:
        version.export([*differing, *rules], copy := Path(scratch, root.name))
        files = Listing(copy).files
        absent = (stored.keys() - version.blobs.keys()) | ((stored.keys() & differing) - files.keys())
        gone = sorted(path for path in absent if not path.startswith(version.apart))
        Scanner(db, progress, None).update(copy, files, gone)
