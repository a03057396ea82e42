"""The memory's settings for a front end. The config's libraries take longer to load than a search does to answer."""

import re
from collections.abc import Sequence
from pathlib import Path

from aicode.config.memory_options import MemoryOptions as MemoryOptions
from aicode.config.paths import PROJECT_FOLDER, user_config_folder
from aicode.engines.workspace.checkout import Checkout

_RELEVANT = re.compile(rb"memory|offline", re.IGNORECASE)


async def memory_options(checkout: Checkout | None, extra: Sequence[Path]) -> MemoryOptions:
    """A repository's own config counts once the user has trusted it."""
    folders = [user_config_folder(), *([checkout.root / PROJECT_FOLDER] if checkout else [])]
    own, theirs = ([file for folder in group for file in _relevant_in(folder)] for group in (folders[:1], folders[1:]))
    if not (own or theirs or extra):
        return MemoryOptions()
    from aicode.config.layers import Layers

    if theirs and checkout and not await _is_trusted(checkout, extra):
        theirs = []
    config = Layers([*own, *theirs, *extra]).config
    return config.memory.options(checkout.root if checkout else Path.cwd(), offline=config.settings.offline.enabled)


def _relevant_in(folder: Path) -> list[Path]:
    files = [path for path in (folder / "config.yaml", folder / "config.yml") if path.is_file()][:1]
    return [path for path in files if _RELEVANT.search(path.read_bytes())]


async def _is_trusted(checkout: Checkout, extra: Sequence[Path]) -> bool:
    from aicode.engines.control.project import Supplied
    from aicode.engines.runs.journal import open_journal

    supplied = Supplied(checkout, extra)
    async with open_journal() as journal:
        return supplied.approval("settings", supplied.settings) <= await journal.facts(checkout.project, "trust")
