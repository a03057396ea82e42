"""The actions that every view has: help, the palette, themes and quitting."""

from __future__ import annotations

from typing import TYPE_CHECKING

from aicode.screens.dialogs import Confirm, Notice, Option, Pick
from aicode.text import listed
from aicode.themes.choice import remember_theme
from aicode.themes.palettes import THEMES
from aicode.widgets.actions import GROUPS, MOVING, key_of, shown_keys
from aicode.widgets.ink import Paragraph, heading
from aicode.widgets.offers import offer

if TYPE_CHECKING:
    from aicode.screens.view import View

_PLACES = {
    "Task": ("on the first screen", "task"),
    "Run": ("with a run selected on the first screen, or on its own screen", "scene"),
    "Result": ("with a run selected on the first screen, or on its own screen", "scene"),
    "Diff": ("in the review", "review"),
    "Graph": ("in the graph explorer", "explore"),
    "Settings": ("in the settings", "settings"),
}


def _elsewhere(group: str) -> str:
    if group not in _PLACES:
        return "Not in this panel."
    place, way_in = _PLACES[group]
    return f"Not here, but {place} ({key_of(way_in)})."


class General:
    def __init__(self, view: View) -> None:
        self._view = view

    @offer("help")
    async def help(self) -> None:
        offers, text = self._view.offers(), list[Paragraph]()
        for title, group in GROUPS.items():
            if here := [offers[action.name] for action in group if action.name in offers]:
                text += [Paragraph(), heading(title)]
            for action, _, why_not in here:
                keys, reason = f"{' '.join(shown_keys(action.name)):<18} ", why_not()
                said = f"{action.label}: not now. {reason}" if reason else action.help
                text.append(Paragraph(said, "$muted" if reason else "", (keys, "$muted" if reason else "bold $focus")))
        await Notice("Keys", text[1:]).ask(self._view)

    @offer("palette")
    async def palette(self) -> None:
        offers, options = self._view.offers(), list[Option]()
        for title in sorted(GROUPS, key=lambda title: title == MOVING):
            for action in (action for action in GROUPS[title] if action.name not in ("palette", "panel")):
                reason = offers[action.name].why_not() if action.name in offers else _elsewhere(title)
                options.append(
                    Option(action.name, action.label, reason or action.help, key_of(action.name), not reason)
                )
        options.sort(key=lambda option: (not option.available, option.value not in offers))
        if (name := await Pick("Actions", options).ask(self._view)) in offers:
            self._view.perform(name)
        elif name:
            self._view.tell(next(option.detail for option in options if option.value == name), severity="warning")

    @property
    def _home(self) -> View | None:
        from aicode.screens.workflow.screen import WorkflowScreen

        return next((it for it in self._view.app.screen_stack if isinstance(it, WorkflowScreen)), None)

    def _cannot_go_home(self) -> str:
        if self._view.desk.unsaved():
            return "Save or drop your changes to the settings first."
        return "" if self._home else "Not from this screen."

    @offer("task", unless=_cannot_go_home)
    def new_task(self) -> None:
        self._at_home("task")

    @offer("explore", unless=_cannot_go_home)
    def explore(self) -> None:
        self._at_home("explore")

    def _at_home(self, name: str) -> None:
        """The first screen does these itself."""
        app, home = self._view.app, self._home
        assert home
        while app.screen is not home:
            app.pop_screen()
        home.perform(name)

    @offer("theme")
    async def theme(self) -> None:
        app = self._view.app
        if name := await Pick("Theme", [Option(name, name) for name in THEMES], first=app.theme).ask(self._view):
            app.theme = name
            remember_theme(name)

    @offer("settings")
    def settings(self) -> None:
        from aicode.screens.studio.screen import StudioScreen

        self._view.app.push_screen(StudioScreen(self._view.desk))

    @offer("dashboard")
    def dashboard(self) -> None:
        from aicode.screens.dashboard.screen import DashboardScreen

        self._view.app.push_screen(DashboardScreen(self._view.desk))

    @offer("quit")
    async def quit(self) -> None:
        unsent = self._view.desk.unsent
        warning = [Paragraph(f"You have written {listed(unsent)}. What is not sent or saved will be lost. Runs go on.")]
        if not unsent or await Confirm("Quit?", warning, "Quit").ask(self._view):
            self._view.app.exit()
