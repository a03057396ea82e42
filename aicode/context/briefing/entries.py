"""The library's part of a briefing: the entries that are named, and the skills and rules that match."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from aicode.context.briefing.sheet import Sheet
from aicode.context.library.entry import Entry
from aicode.context.library.library import Library, mentions
from aicode.context.library.ranking import FITS, rank

_MOST = {"rule": 3, "skill": 2}
_PATH = re.compile(r"[\w./-]+")


def named(library: Library, task: str, also: Sequence[str], problems: list[str]) -> list[Entry]:
    """An `@word` that is like no entry's name is someone's handle or a decorator."""
    names = list(dict.fromkeys([*also, *mentions(task)]))
    for name in [name for name in names if name not in library.entries][:20]:
        if near := get_close_matches(name, library.entries, n=1, cutoff=0.85):
            problems.append(f"Nothing in the library is named @{name}. Did you mean @{near[0]}?")
        elif name in also:
            problems.append(f"Nothing in the library is named @{name}.")
    return [library.entries[name] for name in names if name in library.entries]


def matching(library: Library, task: str, files: Sequence[str]) -> list[Entry]:
    """Rules, then skills. A path in the task counts even if its file is yet to be written."""
    paths = [word.rstrip(".").removeprefix("./").lstrip("/") for word in _PATH.findall(task[:8000])]
    files = [*files, *(path for path in paths if "." in path or "/" in path)]
    found = [match.entry for match in rank(library.of_kind("rule", "skill"), task, files, least=FITS)]
    found.sort(key=lambda entry: entry.source == "built-in")  # what people wrote for their own work goes first
    return [entry for kind, most in _MOST.items() for entry in [each for each in found if each.kind == kind][:most]]


def add_named(sheet: Sheet, entry: Entry, root: Path, problems: list[str]) -> None:
    if not sheet.add(_tag(entry), _text(entry, root), entry.kind, entry.name):
        text = f"All of it is in {_shown(entry.path, root)}.\n{entry.body}"
        outcome = "cut short" if sheet.add_start(_tag(entry), text, entry.kind, entry.name) else "left out"
        problems.append(f"@{entry.name} was {outcome}. Shorten it, or raise `briefing.tokens`.")


def add_matching(sheet: Sheet, entry: Entry, root: Path) -> None:
    """One that is too long is only pointed to."""
    if not sheet.add(_tag(entry), _text(entry, root), entry.kind, entry.name) and entry.source != "built-in":
        pointer = f"{entry.description}\nIf that applies, read {_shown(entry.path, root)}."
        sheet.add(_tag(entry), pointer, entry.kind, entry.name)


def _tag(entry: Entry) -> str:
    return f'{entry.kind} name="{entry.name}"'


def _text(entry: Entry, root: Path) -> str:
    has_files = entry.folder and any(path.stem.lower() != "skill" for path in entry.folder.glob("*"))
    return entry.body + (f"\n\nIts files are in {_shown(entry.path.parent, root)}/." if has_files else "")


def _shown(path: Path, root: Path) -> Path:
    """The agent works in a copy, and must not be sent to the user's own checkout."""
    return path.relative_to(root) if path.is_relative_to(root) else path
