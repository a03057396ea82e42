"""Where someone who is in no repository might want to be."""

import os
from contextlib import suppress
from pathlib import Path

from aicode.engines.runs.journal import open_journal
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import AicodeError
from aicode.git import Git


async def recent() -> list[Path]:
    """The repositories that have runs, the latest first."""
    with suppress(AicodeError, OSError):
        async with open_journal(patience=1) as journal:
            states = sorted(await journal.latest_states(), key=lambda state: -state.created)
            return [Path(state.root) for state in states if _is_repository(Path(state.root))]
    return []


def below(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if _is_repository(path))


def could_be_a_project(folder: Path) -> bool:
    """A repository at or above the home would take in all of the user's files."""
    return not Path.home().resolve().is_relative_to(folder.resolve())


def settle_in(folder: Path) -> Checkout:
    """Go there, and make it a repository if it is none."""
    os.chdir(folder)
    if not _is_repository(folder):
        Git(folder)("init", "-q")
    return Checkout.around(folder)


def short(path: Path) -> str:
    return str("~" / path.relative_to(Path.home())) if Path.home() in path.parents else str(path)


def _is_repository(folder: Path) -> bool:
    return os.access(folder / ".git", os.F_OK)  # `exists` raises in a folder that cannot be entered
