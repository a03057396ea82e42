"""The Textual app."""

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from textual.app import App
from textual.screen import Screen

from aicode.app.keyboard import KeyboardDriver
from aicode.config.keys import chosen_keys
from aicode.engines.workspace.checkout import Checkout
from aicode.screens.desk import Desk
from aicode.screens.workflow.screen import WorkflowScreen
from aicode.themes.choice import chosen_theme
from aicode.themes.palettes import THEMES
from aicode.widgets.actions import remap

_STYLESHEETS = ["common", "dialogs", "workflow/screen", "review/screen", "explorer/screen", "studio/screen"]


class Aicode(App[None], inherit_bindings=False):
    TITLE = "aicode"
    CSS_PATH: ClassVar = [f"../screens/{name}.tcss" for name in _STYLESHEETS]
    ENABLE_COMMAND_PALETTE = False  # ours is made from the action table

    def __init__(self, checkout: Checkout, config_files: Sequence[Path] = ()) -> None:
        super().__init__(driver_class=KeyboardDriver)
        self.desk = Desk(checkout, config_files)
        remap(chosen_keys(self.desk.own_config_files))
        self.animation_level = "none"
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = chosen_theme()

    def get_default_screen(self) -> Screen[None]:
        return WorkflowScreen(self.desk)

    def on_ready(self) -> None:
        if not gc.isenabled():  # `open_app` put collecting off until now
            gc.freeze()
            gc.enable()

    async def on_unmount(self) -> None:
        await self.desk.close()
