"""The app outside a git repository: it asks where to go, and ends with the answer."""

import asyncio
from pathlib import Path

from textual import work

from aicode.app.application import Base
from aicode.engines.control import places
from aicode.screens.dialogs import Option, Pick
from aicode.screens.welcome import DEMO
from aicode.widgets.ink import Paragraph


class Outside(Base, inherit_bindings=False):
    @work
    async def on_mount(self) -> None:
        here = Path.cwd()
        recent, below = await places.recent(), await asyncio.to_thread(places.below, here)
        options = [Option(str(root), root.name, f"Has runs: {places.short(root)}") for root in recent]
        options += [Option(str(root), root.name, "A repository in this folder") for root in below if root not in recent]
        options.append(Option(DEMO, "Watch the demo", "Scripted agents in a sample repository"))
        if places.could_be_a_project(here):
            options.append(Option(str(here), "git init", "Make this folder a repository"))
        text = [Paragraph(f"aicode works in a git repository, and {places.short(here)} is not in one.")]
        self.exit(await _Where("Where to?", options, text).ask(self.screen))


class _Where(Pick):
    def hints(self) -> dict[str, str]:
        return {**super().hints(), "back": "Quit"}
