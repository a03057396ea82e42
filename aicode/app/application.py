"""The Textual app."""

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from textual.app import App
from textual.screen import Screen

from aicode.app.keyboard import KeyboardDriver
from aicode.config.keys import chosen_keys
from aicode.config.paths import config_in, user_config_folder
from aicode.engines.workspace.checkout import Checkout
from aicode.screens.desk import Desk
from aicode.screens.fitting import fit_out
from aicode.themes.choice import chosen_theme
from aicode.themes.palettes import THEMES
from aicode.widgets.actions import remap

_STYLESHEETS = [
    "common",
    "dialogs",
    "workflow/screen",
    "review/screen",
    "explorer/screen",
    "studio/screen",
    "welcome/screen",
]


class Base(App[str], inherit_bindings=False):
    """The looks and the keys. It may end with the name of what to open next."""

    TITLE = "aicode"
    CSS_PATH: ClassVar = [f"../screens/{name}.tcss" for name in _STYLESHEETS]
    ENABLE_COMMAND_PALETTE = False  # ours is made from the action table

    def __init__(self, config_files: Sequence[Path] = ()) -> None:
        super().__init__(driver_class=KeyboardDriver)
        remap(chosen_keys([*config_in(user_config_folder()), *config_files]))
        self.animation_level = "none"
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = chosen_theme()
        self.stylesheet.set_variables(self.get_css_variables())
        fit_out(self)

    def refresh_css(self, animate: bool = True) -> None:
        if self.screen_stack:  # or setting the theme would have every stylesheet parsed twice before the first frame
            super().refresh_css(animate)

    def on_ready(self) -> None:
        if not gc.isenabled():  # `open_app` put collecting off until now
            gc.freeze()
            gc.enable()


class Aicode(Base, inherit_bindings=False):
    def __init__(self, checkout: Checkout, config_files: Sequence[Path] = (), *, welcome: bool = False) -> None:
        super().__init__(config_files)
        self.desk, self._welcome = Desk(checkout, config_files), welcome

    def get_default_screen(self) -> Screen[None]:
        """Each is loaded only if it is shown, so that neither slows the other's first frame."""
        if not self._welcome:
            return self._workflow_screen()
        from aicode.screens.welcome.screen import WelcomeScreen

        self.add_mode("work", self._workflow_screen)
        return WelcomeScreen(self.desk, on_done=lambda: self.switch_mode("work"))

    def _workflow_screen(self) -> Screen[None]:
        from aicode.screens.workflow.screen import WorkflowScreen

        return WorkflowScreen(self.desk)

    async def on_unmount(self) -> None:
        await self.desk.close()
