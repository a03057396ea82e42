"""The dependencies that a project declares, and the versions that its lock files pin."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from aicode.context.analysis.lines import matches
from aicode.context.analysis.report import CannotLook

_REQUIREMENTS = r"(?:[^/]*requirements[^/]*|requirements/[^/]+|^constraints)\.txt"
MANIFESTS = rf"(?:^|/)(?:pyproject\.toml|package\.json|Cargo\.toml|go\.mod|{_REQUIREMENTS})$"
LOCKS_FOR = {
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "requirements.txt", "constraints.txt"),
    "Pipfile": ("Pipfile.lock",),
    "package.json": (
        "package-lock.json",
        "npm-shrinkwrap.json",
        "yarn.lock",
        "pnpm-lock.yaml",
        "bun.lock",
        "bun.lockb",
    ),
    "Cargo.toml": ("Cargo.lock",),
    "Gemfile": ("Gemfile.lock",),
    "composer.json": ("composer.lock",),
}


class Package(NamedTuple):
    ecosystem: str
    """As OSV names it."""
    name: str
    version: str
    """Empty if it is not pinned to a release."""
    line: int


@contextmanager
def well_formed() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise CannotLook(f"not well formed: {error}") from None
    except (LookupError, TypeError, AttributeError):
        raise CannotLook("not laid out as files of this kind are") from None


def declared_in(file: str, text: str) -> list[str]:
    """The names of what the project needs in order to run."""
    with well_formed():
        if (name := basename(file).lower()) == "package.json":
            return list(json.loads(text).get("dependencies", {}))
        if name == "cargo.toml":
            return list(tomllib.loads(text).get("dependencies", {}))
        if name == "pyproject.toml":
            data = tomllib.loads(text)
            poetry = data.get("tool", {}).get("poetry", {}).get("dependencies", {})
            text = "\n".join([*data.get("project", {}).get("dependencies", []), *sorted(poetry.keys() - {"python"})])
        return [each.name for each in (_go(re.sub("(?m)^.*// indirect", "", text)) if name == "go.mod" else _pip(text))]


def pinned_in(file: str, text: str) -> list[Package]:
    reader = _pip if _is_pips(file) else _READERS.get(basename(file))
    if not reader:
        raise CannotLook("dependencies in this format are not read")
    with well_formed():
        return list(reader(text))


def included_by(file: str, text: str) -> list[str]:
    """The files that a requirements file takes in with `-r`."""
    names = re.findall(r"^[ \t]*(?:-r|--requirement)[ =]*(\S+)", text, re.MULTILINE) if _is_pips(file) else []
    return [normpath(join(dirname(file), name)) for name in dict.fromkeys(names)]


def _is_pips(file: str) -> bool:
    return file.lower().endswith((".txt", ".in"))


def _pip(text: str) -> Iterator[Package]:
    pattern = r"^[ \t]*([A-Za-z\d][\w.-]*+) *(?:\[.*?\])? *+(?:===? *([\w.!+-]++)(?!\*)|(?=[=<>~!;@#(\\]|$))"
    pattern += r"|^(?:-e )?[\w+]+://"
    return (Package("PyPI", found[1] or "a URL", found[2] or "", line) for found, line in matches(pattern, text))


def _go(text: str) -> Iterator[Package]:
    text = re.sub(
        r"^(?:exclude|retract|replace) \([^)]*\)", lambda found: "\n" * found[0].count("\n"), text, flags=re.M
    )
    pattern = r"^(?:require)?[ \t]+(\S+\.\S+) v(\d\S*)"
    return (Package("Go", found[1], found[2], line) for found, line in matches(pattern, text))


def _toml(ecosystem: str) -> Callable[[str], Iterator[Package]]:
    def read(text: str) -> Iterator[Package]:
        lines = {found[1]: line for found, line in matches(r'^name = "(.*)"', text)}
        data = tomllib.loads(text)
        for each in data.get("package", data.get("packages", [])):
            source = each.get("source", "path" if ecosystem == "crates.io" else "registry")
            if "registry" in source or "sparse+" in source or "legacy" in str(source):  # not the project's own
                yield Package(ecosystem, each["name"], each.get("version", ""), lines.get(each["name"], 0))

    return read


def _npm(text: str) -> Iterator[Package]:
    lines = {found[1]: line for found, line in matches(r'^[ \t]*"(.*node_modules/.*)": \{', text)}
    if "packages" not in (data := json.loads(text)):
        raise CannotLook("npm 6 wrote it. Renew it with: npm install --package-lock-only")
    for place, each in data["packages"].items():
        if "node_modules/" in place and not each.get("link"):
            name = each.get("name") or place.rpartition("node_modules/")[2]
            yield Package("npm", name, each.get("version", ""), lines.get(place, 0))


def _pipenv(text: str) -> Iterator[Package]:
    lines = {found[1]: line for found, line in matches(r'^[ \t]*"(.*)": \{', text)}
    data = json.loads(text)
    for name, each in (data["default"] | data.get("develop", {})).items():
        yield Package("PyPI", name, each.get("version", "").lstrip("="), lines.get(name, 0))


def _by_pattern(ecosystem: str, pattern: str) -> Callable[[str], Iterator[Package]]:
    def read(text: str) -> Iterator[Package]:
        if re.search(r"\d+\.\d+\.\d+", text) and not re.search(pattern, text, re.MULTILINE):
            raise CannotLook("not laid out as files of this kind are")
        return (Package(ecosystem, found[1], found[2], line) for found, line in matches(pattern, text))

    return read


_READERS: dict[str, Callable[[str], Iterator[Package]]] = {
    **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"), _toml("PyPI")),
    **dict.fromkeys(("package-lock.json", "npm-shrinkwrap.json"), _npm),
    "Pipfile.lock": _pipenv,
    "Cargo.lock": _toml("crates.io"),
    "go.mod": _go,
    "yarn.lock": _by_pattern("npm", r'^"?(?:[^\s"]+@npm:)?(@?[^\s@"]+)@(?!workspace:).*:\n  version:? "?([^\s"]+)'),
    "pnpm-lock.yaml": _by_pattern("npm", r"^  '?/?(@?[^\s@']+)[@/](\d+\.\d+\.\d+[\w.+-]*).*:\n    resolution:"),
    "Gemfile.lock": _by_pattern("RubyGems", r"^    ([\w.-]+) \((\d[^)-]*)"),
}
