"""Gives a Python project an environment of the workspace's own, and probes that its imports stay inside."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from aicode.engines.workspace.paths import lineage
from aicode.engines.workspace.relocate import EDITABLE_HOOKS, Relocation, interpreter_of

_MANIFESTS = {"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"}
_NOT_THE_PRODUCT = {"test", "tests", "testing", "docs", "doc", "examples", "fixtures", "benchmarks", "scripts", "setup"}

_DESCRIBE = """
import json, os, site, sys, sysconfig
sites = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print(json.dumps({
    "base": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
    "version": "%d.%d.%d" % sys.version_info[:3],
    "library": "lib/python%d.%d%s/site-packages" % (*sys.version_info[:2], "t" * ("t" in sys.abiflags)),
    "sites": [path for path in sites + site.getsitepackages() if os.path.isdir(path)],
    "scripts": [sysconfig.get_path("scripts")] + [site.getuserbase() + "/bin"] * len(sites),
}))
"""
_LOCATE = """
import importlib.util, json, sys
specs = {name: importlib.util.find_spec(name) for name in sys.argv[1:]}
print(json.dumps({name: spec and spec.origin for name, spec in specs.items()}))
"""


def project_folders(files: Sequence[str]) -> list[str]:
    folders = {folder for folder, _, name in (path.rpartition("/") for path in files) if name in _MANIFESTS}
    return sorted(folder for folder in folders if _NOT_THE_PRODUCT.isdisjoint(folder.split("/")))


def layer(venv: Path, env: Mapping[str, str], relocation: Relocation, cwd: Path) -> list[str] | None:
    """Make `venv` a thin layer over the Python on PATH, and return the package folders that it sees through to.

    Installs land in the layer, and its copies of the editable-install hooks lead to the workspace.
    """
    if not (outer := _ask("python3", _DESCRIBE, [], env, cwd)):
        return None
    python, library = venv / "bin/python", venv / outer["library"]
    library.mkdir(parents=True)
    python.parent.mkdir()
    for name in ("python", "python3", f"python{outer['version'].rpartition('.')[0]}"):
        python.with_name(name).symlink_to(outer["base"])
    settings = {
        "home": Path(outer["base"]).parent,
        "include-system-site-packages": "false",
        "version": outer["version"],
    }
    (venv / "pyvenv.cfg").write_text("".join(f"{key} = {value}\n" for key, value in settings.items()))
    (library / "!outer.pth").write_text("".join(f"{site}\n" for site in outer["sites"]))  # read before the others
    for site in reversed(outer["sites"]):
        for hook in (hook for pattern in EDITABLE_HOOKS for hook in Path(site).glob(pattern)):
            relocation.file(hook, library / hook.name)
    for script in (script for folder in outer["scripts"] for script in Path(folder).glob("*")):
        if interpreter_of(script):
            relocation.file(script, python.with_name(script.name), python)
    return list(outer["sites"])


def importable(files: Sequence[str], project: str) -> dict[str, str]:
    """A project's own top-level modules: each name, and the folder that it is imported from."""
    prefix = f"{project}/" if project else ""
    found = {}
    for path in files:
        if path.endswith(".py") and path.startswith(prefix):
            match path[len(prefix) :].split("/"):
                case ["src", name, "__init__.py"]:
                    found[name] = f"{prefix}src"
                case ["src", module]:
                    found[module.removesuffix(".py")] = f"{prefix}src"
                case [name, "__init__.py"] if name != "src":
                    found[name] = project
                case [module]:
                    found[module.removesuffix(".py")] = project
    unusable = _NOT_THE_PRODUCT | sys.stdlib_module_names | {"__init__", "__main__", "conftest"}
    return {name: folder for name, folder in found.items() if name.isidentifier() and name not in unusable}


def strays(modules: Mapping[str, str], root: Path, env: Mapping[str, str]) -> dict[str, str]:
    """The modules that would be imported from somewhere else, or (under src/) not at all, and from where."""
    origins = _ask("python3", _LOCATE, list(modules), env, root.parent) if modules else None
    wrong = {}
    for name, origin in (origins or {}).items():
        if not origin:
            if modules[name].endswith("src"):
                wrong[name] = ""
        elif not Path(origin).resolve().is_relative_to(root) or "/site-packages/" in origin:
            wrong[name] = origin
    return wrong


def nearest(venvs: Sequence[str], folder: str, active: str | None) -> str | None:
    """Of the environments in a tree, the one for work in `folder`."""
    for parent in [*lineage(folder), ""]:
        if here := [venv for venv in venvs if venv.rpartition("/")[0] == parent]:
            return min(here, key=lambda venv: (venv != active, not venv.endswith(".venv"), venv))
    return active if active in venvs else None


def _ask(program: str, script: str, args: list[str], env: Mapping[str, str], cwd: Path) -> Any:
    if not (python := shutil.which(program, path=env.get("PATH"))):
        return None
    # The first entry of sys.path is the current folder, whose modules must not stand in for the standard library.
    command = [python, "-c", f"import sys; sys.path[:] = filter(None, sys.path)\n{script}", *args]
    try:
        done = subprocess.run(command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
        return json.loads(os.fsdecode(done.stdout).splitlines()[-1])
    except (OSError, subprocess.TimeoutExpired, ValueError, IndexError):
        return None
