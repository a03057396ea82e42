"""Where entries and project files are. It parses none of them, and loads little, since every run asks."""

import os
from collections.abc import Iterator
from pathlib import Path

from aicode.config.paths import PROJECT_FOLDER
from aicode.context.library.ledger import Ledger
from aicode.errors import UsageError

BUILT_IN = Path(__file__).parent / "builtin"
PROJECT_FILES = ("PROJECT.md", "CONVENTIONS.md")
PROJECT_SKILLS = (".claude/skills", f"{PROJECT_FOLDER}/skills")
"""The later wins."""
PROJECT_AGENTS = ".claude/agents"

_DEEPEST = 6

SkillFiles = dict[str, Path]
"""A skill's `SKILL.md` and `skill.toml`, in any case, by their ending."""


def supplied_files(root: Path) -> list[Path]:
    """The repository's files that would reach a prompt once the user trusts it."""
    skills = [path for place in PROJECT_SKILLS for files in own_skills(root / place) for path in files.values()]
    return [path for path in [*project_files(root), *own_agents(root / PROJECT_AGENTS), *skills] if within(root, path)]


def own_skills(folder: Path) -> list[SkillFiles]:
    """Less those that an export wrote, which would hide every later change to their originals."""
    ledger = Ledger(folder)
    return [files for files in skills_in(folder) if not all(map(ledger.owns, files.values()))]


def own_agents(folder: Path) -> list[Path]:
    ledger = Ledger(folder)
    return [path for path in _agents_in(folder) if not ledger.owns(path)]


def project_files(root: Path) -> list[Path]:
    found = {entry.name.lower(): Path(entry) for entry in _entries(root / PROJECT_FOLDER) if entry.is_file()}
    return [found[name.lower()] for name in PROJECT_FILES if name.lower() in found]


def within(root: Path, path: Path) -> bool:
    """A repository's link could otherwise put any file of the user's in a prompt."""
    return Path(os.path.realpath(path)).is_relative_to(root.resolve())  # `resolve` raises for a circle of links


def needs_within(root: Path, path: Path) -> None:
    if not within(root, path):
        raise UsageError(f"{path} leads out of the repository, so it is not read. Copy it in.")


def skills_in(folder: Path, depth: int = _DEEPEST) -> Iterator[SkillFiles]:
    """The folder itself if it is a skill, and else the skills below it. A link may lead to a skill, but no further."""
    entries = _entries(folder)
    own = [entry for entry in reversed(entries) if entry.name.lower() in ("skill.md", "skill.toml") and entry.is_file()]
    if own:
        yield {Path(entry).suffix.lower(): Path(entry) for entry in own}
    elif depth:
        for entry in entries:
            if entry.name not in (".git", "node_modules"):
                yield from skills_in(Path(entry), 0 if entry.is_symlink() else depth - 1)


def _agents_in(folder: Path) -> Iterator[Path]:
    for entry in _entries(folder):
        if entry.is_dir(follow_symlinks=False):
            yield from _agents_in(Path(entry))
        elif entry.name.lower().endswith(".md") and entry.name.lower() != "readme.md" and entry.is_file():
            yield Path(entry)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as found:
            return sorted((entry for entry in found if os.access(entry, os.F_OK)), key=lambda entry: entry.name)
    except OSError:
        return []
