"""Where Python finds a module, and where pytest finds a fixture."""

import sys
from collections.abc import Iterator

from aicode.context.code.facts import FIRST, IMPORT, Expr, attr
from aicode.context.code.languages.outline import Layout
from aicode.context.code.languages.paths import first_existing, folders_above, join

_FIXTURES = "<fixtures>"
_CONFTEST_LEVELS = 4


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
        for root in _roots(layout, above, far=not standard):
            if found := _module(layout, join(root, path), folder_too=folder_too):
                return found
    return None


def submodule(module: str, name: str) -> str | None:
    return f".{name}" if module.endswith(("/", "__init__.py", "__init__.pyi")) else None


def fixture_name(name: str) -> str:
    return f"<fixture>{name}"


def fixture(name: str) -> Expr:
    """The fixture in this file, or else in the nearest conftest.py that has it."""
    return (FIRST, *(attr((IMPORT, f"{_FIXTURES}{level}"), fixture_name(name)) for level in range(_CONFTEST_LEVELS)))


def _roots(layout: Layout, above: list[str], *, far: bool) -> Iterator[str]:
    """The likely import path: the folders above that are no package, then the other projects of a monorepo."""
    roots = [folder for folder in above if not (folder and layout.exists(join(folder, "__init__.py")))]
    yield from roots
    if far:
        roots += [path.rpartition("/")[0] for name in ("pyproject.toml", "setup.py") for path in layout.named(name)]
        for root in dict.fromkeys(roots):
            yield from filter(layout.is_folder, (join(root, "src"), join(root, "lib"), root))


def _module(layout: Layout, path: str, *, folder_too: bool) -> str | None:
    files = (join(path, "__init__.py"), f"{path}.py", join(path, "__init__.pyi"), f"{path}.pyi")
    return first_existing(layout, files) or (f"{path}/" if folder_too and layout.is_folder(path) else None)
