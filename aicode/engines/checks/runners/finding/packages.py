"""Node, Rust and Go packages, and Makefiles."""

import re
from collections.abc import Iterator

from aicode.engines.checks.model import Check
from aicode.engines.checks.runners.finding.project import Project, lineage, nearest, within
from aicode.engines.checks.runners.manifests import json_object, package_scripts

_PLACEHOLDER = re.compile(r"""\s*(echo ("[^"]*"|'[^']*'|[^;&|]*)\s*(&&|;)?\s*)?(exit \d|true)?\s*""")
_RUNS_MEMBERS = re.compile(
    r"--workspaces|\s-ws\b|\bpnpm (-r|--recursive)\b|\bworkspaces (foreach|run)|\b(turbo|lerna|nx) "
    r"|^(jest|vitest( run)?)( --?[\w-]+)*$"
)
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", "yarn.lock": "yarn", "package-lock.json": "npm"}
_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_TEST_RULE = re.compile(r"^(?:[\w.-]+ +)*test(?: +[\w.-]+)* *::?(?![:=]).*\n?((?:\t.*\n?)*)", re.MULTILINE)


def node(project: Project) -> Iterator[Check]:
    covering: set[str] = set()
    for folder in project.packages("package.json"):
        script = package_scripts(project.root / folder).get("test", "")
        if _PLACEHOLDER.fullmatch(script) or nearest(folder, covering) is not None:
            continue
        has_members = "workspaces" in json_object(project.text(folder, "package.json"))
        if (has_members or folder in project.holding("pnpm-workspace.yaml", "lerna.json")) and _RUNS_MEMBERS.search(
            script
        ):
            covering.add(folder)
        yield Check("node", f"{_package_manager(project, folder)} test", folder, ecosystem="node")


def _package_manager(project: Project, package: str) -> str:
    for folder in lineage(package):
        declared = str(json_object(project.text(folder, "package.json")).get("packageManager")).partition("@")[0]
        locked = [manager for name, manager in _LOCK_FILES.items() if folder in project.holding(name)]
        if managers := [declared] if declared in _LOCK_FILES.values() else locked:
            return managers[0]
    return "npm"


def cargo(project: Project) -> Iterator[Check]:
    excluded: dict[str, list[str]] = {}  # by workspace
    for folder in project.packages("Cargo.toml"):
        manifest = project.text(folder, "Cargo.toml")
        workspace = nearest(folder, excluded)
        if re.search(r"^\s*\[workspace[\].]", manifest, re.MULTILINE):
            found = re.search(r"^\s*\[workspace\](?:(?!^\[).)*?^exclude\s*=\s*\[(.*?)\]", manifest, re.M | re.S)
            excluded[folder] = re.findall(r"""["'](?:\./)?(.+?)/?["']""", found[1]) if found else []
            yield Check("rust", "cargo test --workspace", folder, ecosystem="rust")
        elif workspace is None or nearest(within(folder, workspace), excluded[workspace]):
            yield Check("rust", "cargo test", folder, ecosystem="rust")


def go(project: Project) -> Iterator[Check]:
    modules = project.packages("go.mod")
    files = project.named(re.compile(r".*_test\.go")) if modules else []
    tested = {nearest(folder, project.holding("go.mod")) for folder in dict(files)}
    for folder in modules:
        if folder in tested or not folder:
            yield Check("go", "go test ./...", folder, ecosystem="go")


def make(project: Project, covered: set[str]) -> Iterator[Check]:
    """`covered` are the folders that have a more telling check."""
    made: set[str] = set()
    for folder in project.packages(*_MAKEFILES):
        makefile = next(name for name in _MAKEFILES if folder in project.holding(name))
        rule = _TEST_RULE.search(project.text(folder, makefile))
        if not rule or folder in covered or nearest(folder, made) is not None:
            continue
        inner = [within(other, folder) for other in covered if folder in lineage(other)]
        recipe = [re.split(r"[\s;&=]+", line) for line in rule[1].splitlines()]
        if not recipe or not all(any(nearest(word.removeprefix("./"), inner) for word in line) for line in recipe):
            made.add(folder)
            yield Check("make", "make test", folder)
