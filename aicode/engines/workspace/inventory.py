"""Sorts a checkout's files into those that a snapshot records, those that ride along, and those left out."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from aicode.config.paths import data_folder
from aicode.engines.workspace import litter
from aicode.engines.workspace.checkout import Checkout
from aicode.engines.workspace.paths import lineage, within
from aicode.git import Git

INCLUDE_FILE = ".worktreeinclude"
_DEPENDENCY_NAMES = {"node_modules", "vendor", ".yarn", ".pnp.cjs", ".pnp.loader.mjs"}
_GITLINK = "160000"


@dataclass
class Inventory:
    staged: list[str] = field(default_factory=list)
    """Index entries, as `update-index --index-info` takes them. They carry modes and line endings."""
    files: list[str] = field(default_factory=list)
    """What the snapshot records, if it is on disk."""
    nested: list[str] = field(default_factory=list)
    """Submodules and other repositories inside this one."""
    unrecorded: list[str] = field(default_factory=list)
    """Ignored files and folders, and untracked environments and caches."""
    too_large: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    """Outside a sparse checkout."""

    @classmethod
    def of(cls, checkout: Checkout, max_untracked: float) -> "Inventory":
        listings = [["--stage", "-t"], ["--others"], ["--others", "--ignored", "--directory"]]
        with ThreadPoolExecutor() as pool:
            tracked, untracked, ignored = pool.map(
                lambda options: checkout.git.records("ls-files", "-z", "--exclude-standard", *options), listings
            )
        inventory = cls(unrecorded=[path.rstrip("/") for path in ignored])
        inventory._add_tracked(checkout.root, tracked)
        inventory._add_untracked(checkout.root, untracked, max_untracked)
        return inventory

    def _add_tracked(self, root: Path, records: list[str]) -> None:
        for record in records:
            entry, path = record[2:], record.partition("\t")[2]
            if record[0] == "S" and not os.path.lexists(root / path):
                self.absent.append(path)
                continue
            if record[0] != "M":  # unmerged files are taken from the disk alone
                self.staged.append(entry)
            (self.nested if entry.startswith(_GITLINK) else self.files).append(path)
        self.files = list(dict.fromkeys(self.files))

    def _add_untracked(self, root: Path, paths: list[str], limit: float) -> None:
        skipped = {os.path.relpath(data_folder(), root), *litter.tagged_folders(paths)}
        sizes = {}
        for path in paths:
            if skips := [step for step in lineage(path) if step in skipped or litter.is_litter(step)]:
                self.unrecorded.append(skips[-1])
            elif path.endswith("/"):
                self.nested.append(path.rstrip("/"))
            elif status := _status(root / path):
                if stat.S_ISLNK(status.st_mode) and (root / path / "pyvenv.cfg").exists():
                    self.unrecorded.append(path)
                else:
                    sizes[path] = status.st_size
        self.unrecorded = list(dict.fromkeys(self.unrecorded))
        total = 0
        for path in sorted(sizes, key=sizes.__getitem__):
            total += sizes[path]
            (self.too_large if sizes[path] > limit or total > 10 * limit else self.files).append(path)

    def riders(self, checkout: Checkout) -> list[str]:
        """What the checks need and git does not hold: dependencies, build products, and what the user lists."""
        recorded = set(self.files)
        wanted = {path for path in self.unrecorded if _is_needed(checkout.root, path, recorded)}
        if (checkout.root / INCLUDE_FILE).is_file():
            options = ["--others", "--ignored", f"--exclude-from={INCLUDE_FILE}"]
            wanted |= {path.rstrip("/") for path in checkout.git.records("ls-files", "-z", *options)}
        wanted -= recorded | set(self.nested)
        return sorted(path for path in wanted if not within(path.rpartition("/")[0], wanted))


def files_of_nested(root: Path, folder: str) -> list[str]:
    """The files of a repository inside this one, and of those inside that."""
    if not (root / folder / ".git").exists():
        return []
    listing = Git(root / folder).records("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    paths = [f"{folder}/{path.rstrip('/')}" for path in dict.fromkeys(listing)]
    return [file for path in paths for file in files_of_nested(root, path) or [path]]


def _is_needed(root: Path, path: str, recorded: set[str]) -> bool:
    folder, _, name = path.rpartition("/")
    if name in _DEPENDENCY_NAMES or name.endswith(".egg-info") or (root / path / "pyvenv.cfg").is_file():
        return True
    # An editable install writes its version file and compiled modules into the package.
    return name.endswith((".py", ".so")) and f"{folder}/__init__.py" in recorded


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.lstat()
    except FileNotFoundError:  # the user is at work in their checkout
        return None
