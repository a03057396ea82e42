"""The settings of the memory and its search."""

import os
from pathlib import Path

from aicode.config.memory_options import DEFAULT_MODEL, MemoryOptions
from aicode.config.section import Section, Text, Texts
from aicode.errors import UsageError


class MemoryConfig(Section):
    notes: Texts = []
    """Folders of Markdown notes, which are searched and never written."""
    model: Text = DEFAULT_MODEL
    """The embedding model: a name on the Hugging Face hub, a folder, or `none` to search by keyword only."""
    download: bool = True
    """Fetch the model when it is missing."""

    def options(self, root: Path, *, offline: bool = False) -> MemoryOptions:
        """Folders are relative to `root`, the top of the project."""
        model = "" if self.model.lower() == "none" else self.model
        if model.startswith(("/", "~", ".")) or (model and (root / model).is_dir()):
            model = _absolute(model, root)
        notes = tuple(dict.fromkeys(_notes(folder, root) for folder in self.notes))
        return MemoryOptions(model=model, notes=notes, download=self.download and not offline)


def _notes(folder: str, root: Path) -> str:
    """A repository's link could otherwise put any folder of the user's in a prompt."""
    found, is_within = _absolute(folder, root), not os.path.normpath(folder).startswith(("/", "~", ".."))
    if is_within and not Path(found).is_relative_to(root.resolve()):
        raise UsageError(f"`memory.notes`: {folder} is a link out of the project. If it is yours, name {found}.")
    return found


def _absolute(folder: str, root: Path) -> str:
    return os.path.realpath(root / os.path.expanduser(folder))  # noqa: PTH111  (pathlib's raises for an unknown user)
