"""Copies a workspace for parallel work, with its dependencies and whatever its setup made."""

import os
import shutil
import time
from copy import deepcopy

from aicode.engines.workspace import repositories
from aicode.engines.workspace.copying import clone
from aicode.engines.workspace.relocate import Relocation
from aicode.engines.workspace.surroundings import layer_beside
from aicode.engines.workspace.workspace import Workspace


def fork(parent: Workspace, child: Workspace, commit: str) -> None:
    """Blocks. Nothing may write in `parent` meanwhile."""
    child.remove()
    child.store.path.mkdir(parents=True)
    (child.store.path / "commondir").write_bytes(os.fsencode(f"{parent.store.path}\n"))
    for name in ("HEAD", "index"):
        shutil.copy2(parent.store.path / name, child.store.path / name)
    moves = {parent.root: child.root, layer_beside(parent.root): layer_beside(child.root)}
    for source in filter(os.path.exists, moves):
        clone(source, moves[source])
    child.surroundings = deepcopy(parent.surroundings)
    relocation = Relocation(moves)
    kept = {parent.root / path: child.root / path for path in parent.surroundings.known}
    for original, copy in (kept | {layer_beside(parent.root): layer_beside(child.root)}).items():
        if copy.is_symlink():
            relocation.links([copy], copy.parent, original.parent)
        elif copy.is_dir():
            relocation.folder(copy, original)
    child.store.over(child.root).attempt("update-index", "-q", "--refresh")  # or git would rewrite every file
    child.restore(commit)
    repositories.give_repository(child.store, child.root, commit)
    child.surroundings.made = time.time()
    child.save()
