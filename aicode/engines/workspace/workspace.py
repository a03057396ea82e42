"""The files that an agent works on, and their checkpoints. All of it blocks, so call it in a thread."""

import json
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from aicode.engines.workspace import litter, repositories
from aicode.engines.workspace.checkout import Checkout
from aicode.engines.workspace.copying import clone, copy_files
from aicode.engines.workspace.inventory import INCLUDE_FILE, Inventory, files_of_nested
from aicode.engines.workspace.paths import prune, remove, within, write_whole
from aicode.engines.workspace.store import Store
from aicode.engines.workspace.surroundings import Surroundings
from aicode.git import Git
from aicode.text import listed


class Survey(Struct):
    """How the disk differs from the last checkpoint."""

    edited: list[str] = []
    untracked: list[str] = []
    ignored: list[str] = []
    """New ones only, and no litter."""


class Workspace:
    def __init__(self, home: Path, name: str, store: Store) -> None:
        self.home, self.store = home, store
        self.root = home / (re.sub(r"[^\w.-]", "-", name).strip(".") or "project")
        self._git = store.over(self.root)
        self._record = home / ".surroundings.json"

    @property
    def exists(self) -> bool:
        return self._record.exists() and self.root.is_dir()

    @property
    def head(self) -> str:
        """The checkpoint that the files were last known to match."""
        return (self.store.path / "HEAD").read_text().strip()

    @cached_property
    def surroundings(self) -> Surroundings:
        return msgspec.convert(json.loads(self._record.read_bytes()), Surroundings)

    def create(self, checkout: Checkout, max_untracked: float, *, runnable: bool) -> tuple[str, Inventory]:
        """Copy the checkout as it is now, and return the snapshot. It does not count as existing until `save`."""
        self.remove()
        self.root.mkdir(parents=True)
        # Git's jobs run in order on one thread, hashing each batch of files while the next is copied.
        with ThreadPoolExecutor(1) as git:
            jobs = [git.submit(repositories.prepare_store, self.store, checkout)]
            inventory = Inventory.of(checkout, max_untracked)
            nested = {folder: files_of_nested(checkout.root, folder) for folder in inventory.nested}
            riders = inventory.riders(checkout) if runnable else []
            self.surroundings = Surroundings(str(checkout.root), riders, nested, [*riders, *nested])
            self.surroundings.notes = _left_out(inventory, riders)
            jobs.append(git.submit(repositories.start_index, self._git, inventory))

            def hash_later(batch: Sequence[str]) -> None:
                jobs.append(git.submit(repositories.update_index, self._git, batch))

            rules_first = sorted(inventory.files, key=lambda path: not path.endswith(".gitattributes"))
            copy_files(checkout.root, self.root, rules_first, hash_later)
            copy_files(checkout.root, self.root, [file for files in nested.values() for file in files])
            for folder in nested:
                (self.root / folder).mkdir(parents=True, exist_ok=True)
            if runnable:
                self.surroundings.bring(self.root)
                self.surroundings.settle_python(self.root, inventory.files)
            for job in jobs:
                job.result()
        return self._snapshot(checkout), inventory

    def _snapshot(self, checkout: Checkout) -> str:
        repositories.exclude(self.store, self.surroundings.known)
        snapshot = self.store.commit(self._git.line("write-tree", "--missing-ok"), checkout.head(), "Snapshot")
        self._move_head(snapshot)
        repositories.give_repository(self.store, self.root, snapshot)
        return snapshot

    def absorb(self, but: Sequence[str] = ()) -> None:
        """Keep whatever is new on disk, such as the products of a setup command, out of every later change."""
        survey = self.survey()
        if self.store.path == self.store.common:  # a lane's would hide other lanes' files
            repositories.exclude(self.store, survey.untracked)
        self.surroundings.known += [path for path in survey.untracked + survey.ignored if path not in but]
        self.surroundings.find_venvs(self.root)

    def lane(self, name: str) -> "Workspace":
        """Where a workspace for parallel work is, or would be. It goes when this one does."""
        home = self.home / ".lanes" / name
        return Workspace(home, self.root.name, Store(home / ".store", self.store.path))

    def reading_copy(self, commit: str) -> "Workspace":
        """The files of `commit`, beside this workspace and with none of its dependencies."""
        copy = Workspace(self.home / ".aside", self.root.name, self.store)
        copy.remove()
        copy.root.mkdir(parents=True)
        copy.surroundings = Surroundings(self.surroundings.origin)
        repositories.give_repository(self.store, copy.root, commit)
        (copy.root / ".git/index").unlink(missing_ok=True)
        Git(copy.root)("read-tree", "-u", "--reset", commit)
        return copy

    def save(self) -> None:
        write_whole(self._record, json.dumps(msgspec.to_builtins(self.surroundings)).encode())

    def survey(self) -> Survey:
        options = ["-z", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all", "--no-renames"]
        survey, known = Survey(), set(self.surroundings.known)
        for record in self._git.records("status", "--porcelain", *options):
            state, path = record[:2], record[3:]
            if state not in ("??", "!!"):
                survey.edited.append(path)
            elif not within(path, known) and not litter.is_litter(path):
                (survey.untracked if state == "??" else survey.ignored).append(path)
        caches = set(litter.tagged_folders(survey.untracked))
        survey.untracked = [path for path in survey.untracked if not within(path, caches)]
        survey.ignored = [path.rstrip("/") for path in survey.ignored if not self._is_cache(path)]
        return survey

    def expose_quick_edits(self, since: float) -> None:
        """Git compares whole seconds, so it misses an edit that keeps a fresh copy's size and modification time."""
        if since - (self.store.path / "index").stat().st_mtime < 1:
            for path in self._git.records("ls-files", "-z"):
                with suppress(OSError):
                    status = os.lstat(file := f"{self.root}/{path}")
                    if status.st_mtime < since < status.st_ctime:
                        os.utime(file, follow_symlinks=False)

    def checkpoint(self, message: str) -> tuple[str, list[str]]:
        """Commit the files as they are. Returns the commit, and the new ignored paths that it leaves out."""
        survey = self.survey()
        while repositories_inside := [path for path in survey.untracked if path.endswith("/")]:
            for folder in repositories_inside:  # git would record a link to a commit that the user does not have
                remove(self.root / folder / ".git")
            survey = self.survey()
        if survey.edited or survey.untracked:
            repositories.update_index(self._git, [*survey.edited, *survey.untracked])
            self._forget_bytecode([*survey.edited, *survey.untracked])
            if (tree := self._git.line("write-tree", "--missing-ok")) != self.store.tree(self.head):
                self._move_head(self.store.commit(tree, self.head, message))
        return self.head, survey.ignored

    def switch(self, commit: str) -> None:
        """Make the recorded files those of `commit`."""
        changed = self.store.changed_paths(self.head, commit)
        self._git("read-tree", "-u", "--reset", commit)
        self._move_head(commit)
        self._forget_bytecode(changed)

    def restore(self, commit: str) -> tuple[Survey, list[str]]:
        """Go to `commit` and remove untracked files. Returns what had differed, and the new ignored paths left."""
        before = after = self.survey()
        if before.edited or commit != self.head:
            self.switch(commit)
            self._forget_bytecode(before.edited)
            after = self.survey()  # .gitignore may have changed back
        self.delete(after.untracked)
        return before, after.ignored

    def delete(self, paths: Sequence[str]) -> None:
        for path in paths:
            remove(self.root / path)
            prune(self.root, path)

    def _forget_bytecode(self, paths: Sequence[str]) -> None:
        """Python trusts a cache whose source has the same size and the same second, which a quick edit can have."""
        for source in (self.root / path for path in paths if path.endswith(".py")):
            if (cache := source.parent / "__pycache__").is_dir():
                for compiled in cache.iterdir():
                    if compiled.name.startswith(f"{source.stem}."):
                        compiled.unlink(missing_ok=True)

    def ready_for_agent(self, folder: str) -> Path:
        """The folder to start in. An earlier agent may have removed it, or its .git."""
        if not (self.root / ".git/HEAD").is_file():
            repositories.give_repository(self.store, self.root, self.head)
        (self.root / folder).mkdir(parents=True, exist_ok=True)
        return self.root / folder

    def environment(self, folder: str) -> dict[str, str]:
        return self.surroundings.environment(self.root, folder)

    def keep(self, ignored: Sequence[str], outside: Sequence[str], shelf: Path) -> None:
        """Copy the agent's files that no checkpoint holds to `shelf`."""
        if self.exists:  # one that is half removed would spoil the shelf
            for path in [*ignored, *(path for path in outside if within(path, self.surroundings.nested))]:
                if (self.root / path).exists():
                    remove(shelf / path)
                    clone(self.root / path, shelf / path)

    def remove(self) -> None:
        self._record.unlink(missing_ok=True)
        remove(self.home)

    def _move_head(self, commit: str) -> None:
        write_whole(self.store.path / "HEAD", f"{commit}\n".encode())

    def _is_cache(self, path: str) -> bool:
        return any((self.root / path / tag).exists() for tag in litter.FOLDER_TAGS)


def _left_out(inventory: Inventory, riders: list[str]) -> list[str]:
    notes = []
    if large := [path for path in inventory.too_large if path not in riders]:
        notes.append(f"Untracked and too large to copy: {listed(large)}. To copy them, list them in {INCLUDE_FILE}.")
    if inventory.absent:
        notes.append(f"Outside your sparse checkout, so not copied: {listed(inventory.absent, 3)}.")
    if secrets := [path for path in inventory.unrecorded if path.endswith(".env") and path not in riders]:
        notes.append(f"Ignored, so not copied: {listed(secrets)}. If the checks need it, list it in {INCLUDE_FILE}.")
    return notes
