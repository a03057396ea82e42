"""Keeps one folder's stored graph fresh and usable."""

import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from aicode.config.paths import cache_folder, folder_id
from aicode.context.code import database
from aicode.context.code.listing import Listing, Stamp
from aicode.context.code.model import Damaged, Scan
from aicode.errors import AicodeError, UsageError

Progress = Callable[[str, int, int], None]
"""Takes the stage, the files done and their total. If it raises, the scan stops and changes nothing."""

_WAITING = "Waiting for another scan"
_T = TypeVar("_T")


class Cache:
    def __init__(self, root: Path, file: Path | None) -> None:
        if not root.is_dir():
            raise UsageError(f"{root} is not a folder. Name a project's folder.")
        self.root, self._is_ours = root, file is None
        self.file = file or cache_folder() / "graphs" / f"{folder_id(root)}.db"
        self.unlisted: dict[str, str] = {}
        self._listing: Listing | None = None
        self._connections: dict[int, sqlite3.Connection] = {}

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def refresh(self, progress: Progress | None, workers: int | None, most_files: int | None) -> Scan:
        return self._repairing(lambda db: self._refresh(db, progress, workers, most_files))

    def ask(self, question: Callable[[sqlite3.Connection], _T]) -> _T:
        """On one consistent state of the graph, whatever other threads and processes write meanwhile."""

        def answer(db: sqlite3.Connection) -> _T:
            db.execute("BEGIN")
            try:
                return question(db)
            finally:
                db.rollback()

        return self._repairing(answer)

    def suppose(self, question: Callable[[sqlite3.Connection], _T], progress: Progress) -> _T:
        """The question may write to the graph. Nobody else sees that, and it is taken back."""

        def answer(db: sqlite3.Connection) -> _T:
            with database.transaction(db, keep=False, waiting=lambda: progress(_WAITING, 0, 0)):
                return question(db)

        return self._repairing(answer)

    def _refresh(
        self,
        db: sqlite3.Connection,
        progress: Progress | None = None,
        workers: int | None = None,
        most_files: int | None = None,
    ) -> Scan:
        listing = self._listing
        if not (listing and listing.still_holds()):
            listing = self._listing = Listing(self.root, reusable=bool(listing))  # a command asks only once
        self.unlisted = listing.skipped
        if (stored := _stamps(db)) == listing.files:
            return Scan(len(listing.files))
        # A first scan has nothing to lose to a power cut, and much to write.
        db.execute(f"PRAGMA synchronous = {'NORMAL' if stored else 'OFF'}")
        with database.transaction(db, waiting=lambda: progress and progress(_WAITING, 0, 0)):
            stored, files = _stamps(db), listing.files  # another scan may have done the work meanwhile
            if most_files is not None:
                put_off = set(sorted(files.keys() - stored.keys())[most_files:])
                files = {path: stamp for path, stamp in files.items() if path not in put_off}
            return _update(db, self.root, files, stored, progress, workers)

    def _repairing(self, action: Callable[[sqlite3.Connection], _T]) -> _T:
        try:
            try:
                return action(self._connection())
            except (sqlite3.DatabaseError, Damaged) as error:
                if isinstance(error, sqlite3.Error) and not database.is_damage(error):
                    raise
            self._connections.pop(threading.get_ident()).close()
            database.discard(self.file)
            self._refresh(self._connection())
            return action(self._connection())
        except sqlite3.OperationalError as error:
            raise AicodeError(f"Cannot use {self.file}: {error}. Check its permissions and the free space.") from error

    def _connection(self) -> sqlite3.Connection:
        """Each thread has its own, so that queries go on during a scan."""
        thread = threading.get_ident()
        if thread not in self._connections:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the project's text
            self._connections[thread] = database.connect(self.file, ours=self._is_ours)
        return self._connections[thread]


def _stamps(db: sqlite3.Connection) -> dict[str, Stamp]:
    return {row[0]: row[1:] for row in db.execute("SELECT path, size, mtime, ctime FROM files")}


def _update(
    db: sqlite3.Connection,
    root: Path,
    files: dict[str, Stamp],
    stored: dict[str, Stamp],
    progress: Progress | None = None,
    workers: int | None = None,
) -> Scan:
    from aicode.context.code.scan import Scanner  # a query on an unchanged project loads none of it

    stale = {path: stamp for path, stamp in files.items() if stored.get(path) != stamp}
    return Scanner(db, progress or (lambda *_: None), workers).update(root, stale, sorted(stored.keys() - files.keys()))
