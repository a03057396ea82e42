"""What the screens share: the project, its journal, errands under way, and words that are not sent yet."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from aicode.config.paths import config_in, user_config_folder
from aicode.engines.workspace.checkout import Checkout

if TYPE_CHECKING:
    from aicode.engines.reports.comments import Place
    from aicode.engines.runs.journal import Journal
    from aicode.screens.scenes.swarm.draft import Draft


class Desk:
    def __init__(self, checkout: Checkout, config_files: Sequence[Path]) -> None:
        self.checkout, self.config_files = checkout, list(config_files)
        self.task = ""
        self.messages: dict[str, str] = {}
        self.comments: dict[str, dict[Place, str]] = defaultdict(dict)
        self.plans: dict[str, Draft] = {}
        """All three by run."""
        self.unsaved: Callable[[], bool] = bool
        """Whether the studio holds changes."""
        self.errands: dict[str, asyncio.Task[None]] = {}
        self._journal: Journal | None = None
        self._opening = asyncio.Lock()
        self._resources = AsyncExitStack()

    async def journal(self) -> "Journal":
        """Opened when first needed, and tried again after a failure."""
        from aicode.engines.runs.journal import open_journal
        from aicode.engines.runs.locks import attending

        async with self._opening:
            if not self._journal:
                self._journal = await self._resources.enter_async_context(open_journal())
                self._resources.enter_context(attending(self.checkout.project))
            return self._journal

    def send_on_errand(self, name: str, work: Coroutine[None, None, None]) -> None:
        """An errand outlives the screen that sent it."""
        errand = self.errands[name] = asyncio.create_task(work)
        errand.add_done_callback(lambda _: self.errands.get(name) is errand and self.errands.pop(name))

    def is_under_way(self, name: str) -> bool:
        return name in self.errands and not self.errands[name].done()

    def on_close(self, close: Callable[[], Awaitable[None]]) -> None:
        self._resources.push_async_callback(close)

    @property
    def own_config_files(self) -> list[Path]:
        """Those that are the user's, and not the repository's."""
        return [*config_in(user_config_folder()), *self.config_files]

    @property
    def unsent(self) -> list[str]:
        found = ["a task"] if self.task.strip() else []
        found += ["changes to the settings"] if self.unsaved() else []
        found += [f"a message to run {run}" for run, text in self.messages.items() if text.strip()]
        edited = (run for run, plan in self.plans.items() if plan.is_edited and not plan.is_sent)
        found += [f"edits to the plan of run {run}" for run in edited]
        return found + [f"comments on run {run}" for run, comments in self.comments.items() if comments]

    async def close(self) -> None:
        for errand in self.errands.values():
            errand.cancel()
        await asyncio.gather(*self.errands.values(), return_exceptions=True)
        await self._resources.aclose()
