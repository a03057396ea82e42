"""What the tools of one server share: the project, its settings and the journal."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from aicode.context.code.graph import project_root
from aicode.context.tools.sources import Remembering, Sources
from aicode.errors import UsageError

if TYPE_CHECKING:
    from aicode.engines.control.project import Project
    from aicode.engines.runs.journal import Journal
    from aicode.engines.workspace.checkout import Checkout

tell_progress: ContextVar[Callable[[str], Awaitable[None]]] = ContextVar("tell_progress")
"""To the client of the call that is being answered."""


class Session(Sources):
    def __init__(self, folder: Path, config_files: Sequence[Path] = ()) -> None:
        self.folder, self.config_files = folder.resolve(), [path.absolute() for path in config_files]
        super().__init__(project_root(self.folder))
        self.starting = asyncio.Lock()
        self._journal: Journal | None = None
        self._connecting = asyncio.Lock()

    @cached_property
    def checkout(self) -> Checkout:
        """Raises `NotARepository`."""
        from aicode.engines.workspace.checkout import Checkout

        return Checkout.around(self.folder)

    @property
    def checkout_if_any(self) -> Checkout | None:
        from aicode.engines.workspace.checkout import NotARepository

        try:
            return self.checkout
        except NotARepository:
            return None

    async def journal(self) -> Journal:
        from aicode.engines.runs.journal import open_journal

        async with self._connecting:
            self._journal = self._journal or await self.closing.enter_async_context(open_journal())
            self._journal.via = "mcp"
        return self._journal

    async def project(self) -> tuple[Project, list[str]]:
        """As it is now and as far as it is trusted, with a notice if that leaves something out."""
        from aicode.engines.control.planning import load_project

        project, held_back = await load_project(await self.journal(), self.checkout_if_any, self.config_files)
        return project, ["This project's own settings are left out until the user runs `aicode trust`."] * held_back

    async def needs_network(self, project: Project) -> None:
        from aicode.engines.control.lineage import enclosing, is_offline

        journal = await self.journal()
        if project.config.settings.offline.enabled or await is_offline(journal, await enclosing(journal, self.root)):
            raise UsageError(
                "Nothing was looked up, since that uses the network and the user has chosen to be offline."
            )

    async def remembering(self) -> Remembering:
        from aicode.engines.control.lineage import run_of_workspace
        from aicode.engines.control.memory_settings import memory_options

        options = await memory_options(checkout := self.checkout_if_any, self.config_files, lambda _: None)
        if not checkout:
            return Remembering("", None, options)
        run = await run_of_workspace(await self.journal(), checkout.root)
        return Remembering(run.project if run else checkout.project, str(checkout.root), options)
