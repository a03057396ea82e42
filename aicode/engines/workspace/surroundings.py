"""What a workspace has besides its recorded files: dependencies, and the environment that finds them."""

import hashlib
import os
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from aicode import git
from aicode.engines.workspace import python
from aicode.engines.workspace.copying import clone
from aicode.engines.workspace.relocate import Relocation, walk

_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH")
_SHARED_OUTPUTS = ("UV_PROJECT_ENVIRONMENT", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR")
"""They would have the workspace install or build over the user's own files."""
_CODE = (".py", ".pth", ".js", ".mjs", ".cjs", ".ts", ".go", ".rb", ".php")


class Surroundings(Struct):
    origin: str
    """The checkout that the workspace was copied from."""
    riders: list[str] = []
    """Files and folders that were copied in and are not recorded."""
    nested: dict[str, list[str]] = {}
    """The files of each repository inside this one."""
    known: list[str] = []
    """Ignored paths that no agent made."""
    venvs: list[str] = []
    outer_sites: list[str] | None = None
    """The package folders under the layered Python environment, if there is one."""
    python_path: list[str] = []
    made: float = 0
    fingerprint: str = ""
    """Differs once the user has installed or removed a package, or edited a file that rides along."""
    notes: list[str] = []
    doubts: list[str] = []
    """Reasons why checks in this workspace may not be testing its code."""

    def bring(self, root: Path) -> None:
        for rider in self.riders:
            original = Path(self.origin, rider)
            if not original.exists():
                continue
            clone(original, root / rider)
            if original.is_dir():
                moves = {Path(self.origin): root, original.resolve(): root / rider}
                Relocation(moves).folder(root / rider, original.resolve())
        self.find_venvs(root)

    def find_venvs(self, root: Path) -> None:
        self.venvs = [path for path in self.known if (root / path / "pyvenv.cfg").is_file()]
        self.venvs += [path.parent.name for path in root.glob("*/pyvenv.cfg") if path.parent.name not in self.venvs]

    def settle_python(self, root: Path, files: Sequence[str]) -> None:
        projects = python.project_folders(files)
        if any(self._venv(root, project) is None for project in projects):
            relocation = Relocation({Path(self.origin): root})
            self.outer_sites = python.layer(layer_beside(root), git.environment(), relocation, Path(self.origin))

    def probe_imports(self, root: Path, files: Sequence[str]) -> None:
        """Put the project's own folders first wherever Python would find its modules elsewhere."""
        for project in python.project_folders(files):
            modules = python.importable(files, project)
            if not (strays := python.strays(modules, root, self.environment(root, project))):
                continue
            self.python_path = sorted({*self.python_path, *(modules[name] for name in strays)})
            still = python.strays(modules, root, self.environment(root, project))
            for name, origin in strays.items():
                if still.get(name):
                    self.doubts.append(
                        f"Python imports {name} from {still[name]}, so the checks do not test the change"
                    )
                elif origin:
                    self.notes.append(
                        f"Python would import {name} from {origin}. PYTHONPATH now leads to the workspace."
                    )

    def environment(self, root: Path, folder: str) -> dict[str, str]:
        env = git.environment()
        relocation = Relocation({Path(self.origin): root})
        for name in env.keys() & _SEARCH_PATHS:
            moved = ((entry, relocation.text(entry)) for entry in env[name].split(os.pathsep))
            # A tool that was not copied can still be run from the checkout. Code must never be imported from there.
            entries = (old if name == "PATH" and not Path(new).exists() else new for old, new in moved)
            env[name] = os.pathsep.join(entries)
        for name in _SHARED_OUTPUTS:
            env.pop(name, None)
        if venv := self._venv(root, folder):
            env["VIRTUAL_ENV"] = str(venv)
            _prepend(env, "PATH", [venv / "bin"])
        else:
            env.pop("VIRTUAL_ENV", None)
        _prepend(env, "PYTHONPATH", [root / entry for entry in self.python_path])
        return env

    def written_since(self, root: Path, moment: float) -> list[str]:
        """Writes that a checkpoint cannot hold: in nested repositories, dependency code and copied ignored files."""
        written = [file for files in self.nested.values() for file in files if _was_deleted(self.origin, root, file)]
        for path in [*self.nested, *self.riders]:
            whole = path in self.nested
            if (root / path).is_dir():
                entries = (entry for entry in walk(root / path, _is_cache) if whole or entry.name.endswith(_CODE))
                fresh = (entry.path for entry in entries if entry.stat(follow_symlinks=False).st_ctime > moment)
                written += [os.path.relpath(file, root) for file in fresh]
            elif (root / path).exists() and (root / path).stat().st_ctime > moment:
                written.append(path)
        return sorted(written)

    def seal(self) -> None:
        riders = [Path(self.origin, rider) for rider in self.riders]
        sites = [site for rider in riders for site in rider.glob("lib/*/site-packages")]
        places = [*riders, *sites, *map(Path, self.outer_sites or [])]
        places += [Path(self.origin, file) for files in self.nested.values() for file in files]
        stamps = [(str(place), place.stat().st_mtime_ns) for place in places if place.exists()]
        self.fingerprint = hashlib.sha256(ascii((stamps, os.environ.get("PATH"))).encode()).hexdigest()
        self.made = time.time()

    def _venv(self, root: Path, folder: str) -> Path | None:
        active = os.environ.get("VIRTUAL_ENV")
        if venv := python.nearest(self.venvs, folder, active and os.path.relpath(active, self.origin)):
            return root / venv
        return None if self.outer_sites is None else layer_beside(root)


def _is_cache(folder: str) -> bool:
    return folder == "__pycache__" or (folder.startswith(".") and folder != ".pnpm")


def _was_deleted(origin: str, root: Path, file: str) -> bool:
    return not os.path.lexists(root / file) and Path(origin, file).is_file()


def layer_beside(root: Path) -> Path:
    return root.with_name(".python")


def _prepend(env: dict[str, str], name: str, folders: list[Path]) -> None:
    if folders:
        env[name] = os.pathsep.join(filter(None, [*map(str, folders), env.get(name)]))
