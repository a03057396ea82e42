"""Writes a project's `.aicode/`.

What the scan found goes in comments, which no agent is given: context that restates the code makes agents worse.
"""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from aicode.config.paths import PROJECT_FOLDER
from aicode.context.code.cache import Progress
from aicode.context.code.graph import CodeGraph
from aicode.context.library import places
from aicode.engines.checks.detect import detect
from aicode.engines.checks.model import Check
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import AicodeError, UsageError, explain
from aicode.text import counted, listed, one_line

_CONFIG = """\
# This project's settings, which are laid over each user's own. `aicode validate` checks them.

# Commands that judge every change. They run in a private copy of the project.
{checks}
# Run once in each new copy, if it needs more than the files and installed dependencies.
# workspace:
#   setup: make generate

# Commands, beyond the checks, that an editing agent may run.
# permissions:
#   allow: [git log, make format]

# The most that PROJECT.md, CONVENTIONS.md, memories and skills may add to a prompt.
# briefing:
#   tokens: 2000
"""
_NO_CHECKS = (
    "# None was found. Until one is named or detected, no result can be verified.\n# checks:\n#   - make test\n"
)
_PROJECT = """\
<!-- Agents are given this file with every task, less its comments and empty sections.
Write only what they cannot read from the code, in a few lines.
{found}-->

## Purpose

<!-- Who uses this, and what must never break? -->

## Traps

<!-- Which files are generated? What looks unused, and is not? What has to change together? -->
"""
_CONVENTIONS = """\
<!-- Agents are given this file with every task, less its comments and empty sections.
Write only the rules that no tool enforces, and that the code does not make plain.
{found}-->

## Always

## Never
"""
_STYLE_FILE = re.compile(
    r"(?i)\.editorconfig|\.pre-commit-config\.yaml|\.?ruff\.toml|\.flake8|\.eslintrc.*|eslint\.config\..*|\.prettierrc.*"
    r"|biome\.jsonc?|\.?rustfmt\.toml|\.golangci\..*|\.clang-format|(CONTRIBUTING|AGENTS|CLAUDE|GEMINI)\.(md|rst)"
)


@dataclass
class Initialised:
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    """Those that were written."""
    notes: list[str] = field(default_factory=list)


def initialise(checkout: Checkout, progress: Progress | None = None) -> Initialised:
    root, folder, done = checkout.root, checkout.root / PROJECT_FOLDER, Initialised()
    if not places.within(root, folder) or (folder.exists() and not folder.is_dir()):
        raise UsageError(f"{folder} is not a folder of this repository. Move it away, then try again.")
    present = {path.name.lower().replace(".yml", ".yaml"): path.name for path in folder.glob("*")}
    writers: dict[str, Callable[[], str]] = {
        "config.yaml": lambda: _config(detect(root, checkout.files()), done),
        "PROJECT.md": lambda: _PROJECT.format(found=_comment(_scanned(root, progress, done))),
        "CONVENTIONS.md": lambda: _CONVENTIONS.format(found=_comment(_styles(root))),
    }
    for name, write in writers.items():
        if name.lower() in present:
            done.kept.append(f"{PROJECT_FOLDER}/{present[name.lower()]}")
            continue
        text = write()
        folder.mkdir(exist_ok=True)
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(text)
        done.written.append(f"{PROJECT_FOLDER}/{name}")
    if done.written:
        done.notes.append("Add what agents cannot read from the code, then approve the files with `aicode trust`.")
    return done


def _config(checks: Sequence[Check], done: Initialised) -> str:
    done.checks = list(map(str, checks))
    if not checks:
        done.notes.append("No checks were found. Name one in config.yaml, so that results can be verified.")
    lines = ["# Remove this list to have them detected at each run.", "checks:"]
    for check in checks:
        lines += [f"  - name: {_scalar(check.name)}", f"    run: {_scalar(check.run)}"]
        lines += [f"    cwd: {_scalar(check.cwd)}"] * bool(check.cwd)
    return _CONFIG.format(checks="\n".join([*lines, ""]) if checks else _NO_CHECKS)


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"\w[\w./= -]*(?<! )", text) and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=not text.isprintable())


def _scanned(root: Path, progress: Progress | None, done: Initialised) -> list[str]:
    try:
        with CodeGraph(root) as graph:
            graph.refresh(progress)
            stats, central = graph.stats(), graph.god_nodes(5)
    except (AicodeError, OSError) as error:
        done.notes.append(f"The scan failed: {explain(error)}")
        return []
    found = {
        "Languages": [f"{name} ({counted(files, 'file')})" for name, files in stats.languages.items()],
        "Frameworks": [*stats.frameworks],
        "Most connected": [each.node.id for each in central],
    }
    return [f"{label}: {listed(names)}" for label, names in found.items() if names]


def _styles(root: Path) -> list[str]:
    names = sorted(path.name for path in root.iterdir() if _STYLE_FILE.fullmatch(path.name))
    return [f"No need to repeat: {listed(names, 10)}"] if names else []


def _comment(lines: list[str]) -> str:
    return "".join(f"\n{one_line(line, 400).replace('-->', '-- >')}" for line in lines) + "\n" * bool(lines)
