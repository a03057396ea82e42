"""The demo in the app."""

from typing import Any, ClassVar

from textual.screen import Screen

from aicode.app.application import Aicode
from aicode.app.demo.guide import Guide
from aicode.app.demo.sandbox import sandbox
from aicode.app.demo.screens import PartsScreen
from aicode.screens.view import View
from aicode.themes.choice import chosen_theme, remember_theme


class Demo(Aicode):
    CSS_PATH: ClassVar = [f"../{path}" for path in Aicode.CSS_PATH]

    def get_default_screen(self) -> Screen[None]:
        return PartsScreen(self.desk)

    def on_mount(self) -> None:
        self.screen_change_signal.subscribe(self, self._add_guide)

    def _add_guide(self, screen: Screen[Any]) -> None:
        if isinstance(screen, View) and not isinstance(screen, PartsScreen) and not screen.query(Guide):
            screen.mount(Guide(screen))


def open_demo() -> None:
    theme = chosen_theme()
    with sandbox(pace=1) as checkout:
        remember_theme(theme)
        Demo(checkout).run()
