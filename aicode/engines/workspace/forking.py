"""Copies a workspace for parallel work, with its dependencies.

What a setup or a build made stays behind: it may hold the path of the first workspace, and go on building that.
"""

import os
import shutil
from copy import deepcopy

from aicode.engines.workspace import repositories
from aicode.engines.workspace.copying import clone, copy_files
from aicode.engines.workspace.relocate import Relocation
from aicode.engines.workspace.surroundings import layer_beside
from aicode.engines.workspace.workspace import Workspace


def fork(parent: Workspace, child: Workspace, commit: str) -> None:
    """Blocks. Nothing may write in `parent` meanwhile, and `child` does not count as existing until it is saved."""
    child.remove()
    child.store.path.mkdir(parents=True)
    (child.store.path / "commondir").write_bytes(os.fsencode(f"{parent.store.path}\n"))
    for name in ("HEAD", "index"):
        shutil.copy2(parent.store.path / name, child.store.path / name)
    git = child.store.over(child.root)
    child.root.mkdir()
    copy_files(parent.root, child.root, git.records("ls-files", "-z"))
    child.surroundings = surroundings = deepcopy(parent.surroundings)
    surroundings.known = [*surroundings.riders, *surroundings.nested]
    _bring_dependencies(parent, child)
    git.attempt("update-index", "-q", "--refresh")  # or git would rewrite every file
    child.restore(commit)
    repositories.give_repository(child.store, child.root, commit)


def _bring_dependencies(parent: Workspace, child: Workspace) -> None:
    surroundings, layers = child.surroundings, {layer_beside(parent.root): layer_beside(child.root)}
    for folder, files in surroundings.nested.items():
        (child.root / folder).mkdir(parents=True, exist_ok=True)
        copy_files(parent.root, child.root, files)
    relocation = Relocation({parent.root: child.root} | layers)
    for original, copy in ({parent.root / path: child.root / path for path in surroundings.riders} | layers).items():
        if original.exists():
            clone(original, copy)
        if copy.is_dir():
            relocation.folder(copy, original)
    surroundings.find_venvs(child.root)
