"""Where Python finds a module, and where pytest finds a fixture."""

import sys
from collections.abc import Iterator

from aicode.context.code.facts import FIRST, IMPORT, Expr, attr
from aicode.context.code.languages.outline import Layout
from aicode.context.code.languages.paths import first_existing, folders_above, join, nearest

_FIXTURES = "<fixtures>"
_CONFTEST_LEVELS = 4
_SOURCE_FOLDERS = ("src", "lib")


def find(layout: Layout, importer: str, spec: str) -> str | None:
    above = list(folders_above(importer))
    if spec.startswith(_FIXTURES):
        files = [importer, *filter(layout.exists, (join(folder, "conftest.py") for folder in above))]
        return next(iter(files[int(spec.removeprefix(_FIXTURES)) :]), None)
    name = spec.lstrip(".")
    path = name.replace(".", "/")
    if level := len(spec) - len(name):
        return _module(layout, join(above[level - 1], path), folder_too=True) if level <= len(above) else None
    package = name.partition(".")[0]
    standard = package in sys.stdlib_module_names
    for folder_too in (False,) if standard else (False, True):
        for root in _roots(layout, importer, "" if standard else package):
            if found := _module(layout, join(root, path), folder_too=folder_too):
                return found
    if "__init__.py" in layout.sharing(f"python:{package}"):  # the scanned folder is that package
        return _module(layout, path.partition("/")[2], folder_too=True)
    return None


def submodule(module: str, name: str) -> str | None:
    return f".{name}" if module.endswith(("/", "__init__.py", "__init__.pyi")) else None


def fixture_name(name: str) -> str:
    return f"<fixture>{name}"


def fixture(name: str) -> Expr:
    """The fixture in this file, or else in the nearest conftest.py that has it."""
    return (FIRST, *(attr((IMPORT, f"{_FIXTURES}{level}"), fixture_name(name)) for level in range(_CONFTEST_LEVELS)))


def _roots(layout: Layout, importer: str, package: str) -> Iterator[str]:
    """The likely import path: the folders above that are no package, then the other projects of a monorepo."""
    roots = [each for each in folders_above(importer) if not (each and layout.exists(join(each, "__init__.py")))]
    yield from roots
    if package:
        yield from filter(layout.is_folder, (join(root, name) for root in roots for name in _SOURCE_FOLDERS))
        others = [join(path, "../..") for path in layout.sharing(f"python:{package}") if "/" in path]
        yield from nearest([root for root in others if _is_project(layout, root)], importer)


def _is_project(layout: Layout, root: str) -> bool:
    top = join(root, "..") if root.rpartition("/")[2] in _SOURCE_FOLDERS else root
    return any(layout.exists(join(top, name)) for name in ("pyproject.toml", "setup.py"))


def _module(layout: Layout, path: str, *, folder_too: bool) -> str | None:
    files = (join(path, "__init__.py"), f"{path}.py", join(path, "__init__.pyi"), f"{path}.pyi")
    return first_existing(layout, files) or (f"{path}/" if folder_too and layout.is_folder(path) else None)
