"""Which files decide how a change is judged: tests, their support, and the configuration of the checks."""

import json
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from aicode.engines.checks.model import Check
from aicode.engines.checks.runners import manifests
from aicode.engines.checks.runners.pytest import CONFIG_FILES
from aicode.engines.workspace.manifests import parsed, section

_TEST_MODULE = re.compile(
    r"(^|/)(test_[^/]*|tests?|[^/]*_tests?)\.py$|_test\.go$|(^|/)tests(/[^/]*)?\.rs$"
    r"|([._-](test|spec)|(^|/)test(-[^/]*)?|(^|/)__tests__/.*)\.[cm]?[jt]sx?$"
    r"|((^|/)test_[^/]*|_(unit)?tests?|_spec)\.(c|cc|cpp|rb|lua|dart)$|Tests\.(cs|swift)$"
)
_SUPPORT_FOLDERS = {"tests", "test", "__tests__", "spec", "testdata", "__snapshots__", "__mocks__"}
_SUPPORT_FILE = re.compile(
    r"(^|/)(conftest\.py|(site|user)customize\.py|[^/]*\.pth|setupTests\.\w+|\.npmrc|\.cargo/config(\.toml)?)$"
    r"|(^|/)(pnpm-workspace\.yaml|lerna\.json)$"
    r"|^(pytest|unittest)(\.py$|/)"  # `python -m` would run these in place of the real ones
)
_TOOLS = {"pytest", "coverage", "tox", "jest", "vitest", "mocha"}
_LAUNCHERS = {"npm", "pnpm", "yarn", "make", "go", "cargo", "node", "uv", "poetry", "pdm", "hatch", "run", "build"}
_TOOL_CONFIG = re.compile(r"\.(\w+?)(rc|ignore)(\..*)?|\.?(\w+)\.(ini|toml|(config|setup|workspace)\..*)|\.(\w+)")
_INTERPRETER = re.compile(r"(.*/)?(sh|bash|zsh|python[\d.]*|node|ruby|perl|env|exec|source|uv|run|\.)|-.*|\w+=.*|\$.*")
_JUDGING_NAME = re.compile(r"test|check|verify|lint|\bci\b|\.(ba)?sh$", re.I)
_CARGO_TEST = re.compile(r"^\[\[test\]\].*?(?=^\[|\Z)", re.M | re.S)
_MAKEFILES = ("Makefile", "makefile", "GNUmakefile")


class Harness:
    def __init__(self, checks: Sequence[Check], root: Path) -> None:
        self._root = root
        self._words = {word for check in checks for word in re.findall(r"[\w:-]+", check.run)}
        self._scripts: set[str] = set()
        known = None
        while known != self._words:  # a script or target may call another
            known = set(self._words)
            for check in checks:
                for command in self._commands(check):
                    self._words |= set(re.findall(r"[\w:-]+", command))
                    found = (name for name in _programs(command) if _JUDGING_NAME.search(name))
                    self._scripts |= {str(PurePosixPath(check.cwd, name)) for name in found}
        self._tools = (_TOOLS | self._words) - _LAUNCHERS
        self._test_names = {name for check in checks for name in _python_files(root / check.cwd)}

    def is_test_module(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return bool(_TEST_MODULE.search(path)) or any(fnmatch(name, pattern) for pattern in self._test_names)

    def is_support(self, path: str) -> bool:
        """A file that only tests use."""
        file = PurePosixPath(path)
        for folder in file.parents:
            # A package may well ship a `test` module for its users.
            shipped = folder.name in ("test", "spec") and (self._root / folder.parent / "__init__.py").exists()
            if folder.name in _SUPPORT_FOLDERS and not shipped:
                return True
        config = _TOOL_CONFIG.fullmatch(file.name)
        return bool(_SUPPORT_FILE.search(path) or (config and (config[1] or config[4] or config[7]) in self._tools))

    def is_mixed(self, path: str) -> bool:
        """A file that may hold both the product's settings and the checks'."""
        name = path.rpartition("/")[2]
        mixed = name in ("pyproject.toml", "setup.cfg", "package.json", "Cargo.toml", "go.mod") or name.startswith(
            "vite.config."
        )
        return mixed or path in self._scripts or (name in _MAKEFILES and "make" in self._words)

    def commands_in(self, path: str, text: str) -> Any:
        """The part of a file that says what a check runs."""
        name = path.rpartition("/")[2]
        if name == "package.json":
            return self._package_scripts(text)
        if name in _MAKEFILES:
            return self._recipes(text)
        return text if path in self._scripts and not self.is_test_module(path) else None

    def original(self, path: str, old: str, new: str) -> str:
        """A mixed file as the change has it, but judging as it did before."""
        name = path.rpartition("/")[2]
        if name == "package.json" and (package := parsed(name, new)):
            before = parsed(name, old)
            restored = {key: value for key, value in package.items() if key not in self._tools or key in before}
            restored |= {key: before[key] for key in {*self._tools, "workspaces"} & before.keys() if key != "type"}
            if self._package_scripts(old) != self._package_scripts(new) and "scripts" in before:
                restored["scripts"] = before["scripts"]
            return new if restored == package else json.dumps(restored, indent=2)
        if name == "go.mod":  # a new one takes its folder out of the module that `go test ./...` covers
            return new if old else old
        if name == "Cargo.toml":
            if _drops_members(parsed(name, old), parsed(name, new)):
                return old
            if old and parsed(name, old).get("test") != parsed(name, new).get("test"):
                new = "\n".join([_CARGO_TEST.sub("", new), *_CARGO_TEST.findall(old)])  # its dependencies stay
        return new if self._settings(name, old) == self._settings(name, new) else old

    def _settings(self, name: str, text: str) -> Any:
        if name == "pyproject.toml":
            data = parsed(name, text)
            plugins = section(data, "project", "entry-points", "pytest11")
            return plugins, {tool: section(data, "tool", tool) for tool in self._tools}
        if name == "Cargo.toml":
            data = parsed(name, text)
            keys = [("test",), ("lib", "test"), ("lib", "doctest"), ("lib", "harness"), ("package", "autotests")]
            return [section(data, *key) for key in keys]
        if name == "setup.cfg":
            parts = re.findall(r"^\[(?:tool:)?(\w+)[^\]]*\](.*?)(?=^\[|\Z)", text, re.M | re.S)
            return [(tool, body.strip()) for tool, body in parts if tool in self._tools]
        return text

    def _commands(self, check: Check) -> list[str]:
        commands = [check.run]
        for name in ("package.json", *_MAKEFILES):
            if (file := self._root / check.cwd / name).is_file():
                commands += self.commands_in(name, file.read_text("utf-8-sig", "replace")).values()
        return commands

    def _package_scripts(self, text: str) -> dict[str, str]:
        scripts = parsed("package.json", text).get("scripts")
        if not isinstance(scripts, dict) or self._words.isdisjoint({"npm", "pnpm", "yarn"}):
            return {}
        return {name: str(run) for name, run in scripts.items() if re.sub("^(pre|post)", "", name) in self._words}

    def _recipes(self, text: str) -> dict[str, str]:
        rules = re.findall(r"^([\w-]+) *:(?!=)(.*(?:\r?\n\t.*)*)", text, re.M) if "make" in self._words else []
        return {target: recipe for target, recipe in rules if target in self._words}


def _python_files(folder: Path) -> Iterator[str]:
    """The project's own patterns for pytest, less `*.py`, which would take in its code too."""
    for name in CONFIG_FILES:
        if setting := re.search(r"^python_files *=.*(\n[ \t].*)*", manifests.text(folder / name), re.M):
            yield from (pattern for pattern in re.findall(r"[\w*-]+\.py", setting[0]) if pattern != "*.py")


def _drops_members(old: dict[str, Any], new: dict[str, Any]) -> bool:
    def listed(manifest: dict[str, Any], key: str) -> set[str]:
        value = section(manifest, "workspace", key)
        return set(map(str, value)) if isinstance(value, list) else set()

    return bool(listed(old, "members") - listed(new, "members") or listed(new, "exclude") - listed(old, "exclude"))


def _programs(command: str) -> Iterator[str]:
    """What each part of a shell command runs, past any interpreter."""
    for part in re.split(r"[;&|\n]", command):
        words = (word.strip("@()'\"") for word in part.split())
        yield next((word for word in words if not _INTERPRETER.fullmatch(word)), "")
