"""The settings of the memory and its search."""

import os
from pathlib import Path

from aicode.config.memory_options import DEFAULT_MODEL, MemoryOptions
from aicode.config.section import Section, Text, Texts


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
        notes = tuple(dict.fromkeys(_absolute(folder, root) for folder in self.notes))
        return MemoryOptions(model=model, notes=notes, download=self.download and not offline)


def _absolute(folder: str, root: Path) -> str:
    return str((root / os.path.expanduser(folder)).resolve())  # noqa: PTH111  (pathlib's raises for an unknown user)
