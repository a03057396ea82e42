"""Fetches the model and makes vectors on the side, in a thread that ends with its process."""

import asyncio
import threading
from contextlib import suppress

from aicode.config.memory_options import MemoryOptions
from aicode.context.memory.memory import open_memory
from aicode.context.search.models import fetch, should_fetch
from aicode.errors import AicodeError


def catch_up_meanwhile(project: str, options: MemoryOptions) -> None:
    """Nothing waits for it. A model appears whole and vectors are kept batch by batch, so it can be cut off."""

    async def embed() -> None:
        async with open_memory(project, None, options) as memory:
            await memory.embed()

    def work() -> None:
        # The next search says what is missing. An interpreter that is exiting refuses new work with a RuntimeError.
        with suppress(AicodeError, OSError, RuntimeError):
            if should_fetch(options):
                fetch(options.model)
            asyncio.run(embed())

    threading.Thread(target=work, name="memory", daemon=True).start()
