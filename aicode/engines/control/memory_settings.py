"""The memory's settings for a front end. The config's libraries take longer to load than a search does to answer."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from aicode.config.files import MAX_CONFIG_BYTES, read_text
from aicode.config.memory_options import MemoryOptions as MemoryOptions
from aicode.config.paths import PROJECT_FOLDER, config_in, user_config_folder
from aicode.engines.workspace.checkout import Checkout


async def memory_options(
    checkout: Checkout | None, extra: Sequence[Path], warn: Callable[[str], None]
) -> MemoryOptions:
    """A repository's own config counts once the user has trusted it."""
    own, theirs = config_in(user_config_folder()), config_in(checkout.root / PROJECT_FOLDER) if checkout else []
    if not (extra or any(map(_is_relevant, own + theirs))):
        return MemoryOptions()
    from aicode.config.layers import Layers

    if theirs and checkout and not await _is_trusted(checkout, extra):
        theirs = []
        warn("This project's own config is left out, as it is not trusted yet. To trust it: aicode trust")
    config = Layers([*own, *theirs, *extra]).config
    return config.memory.options(checkout.root if checkout else Path.cwd(), offline=config.settings.offline.enabled)


def _is_relevant(file: Path) -> bool:
    """A wrong yes costs only time, so any mention counts, as does an escape that could spell one."""
    return bool(re.search(r"(?i)memory|offline|\\", read_text(file, MAX_CONFIG_BYTES)))


async def _is_trusted(checkout: Checkout, extra: Sequence[Path]) -> bool:
    from aicode.engines.control.project import Supplied
    from aicode.engines.runs.journal import open_journal

    supplied = Supplied(checkout, extra)
    async with open_journal() as journal:
        return supplied.approval("settings", supplied.settings) <= await journal.facts(checkout.project, "trust")
