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
        for action in (action for title, group in GROUPS.items() if title != MOVING for action in group):
            if action.name in offers and action.name != "palette":
                reason = offers[action.name].why_not()
                detail = reason or action.help
                options.append(Option(action.name, action.label, detail, key_of(action.name), not reason))
        if name := await Pick("Actions", sorted(options, key=lambda option: not option.available)).ask(self._view):
            self._view.perform(name)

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

    @offer("quit")
    async def quit(self) -> None:
        unsent = self._view.desk.unsent
        warning = [Paragraph(f"You have written {listed(unsent)}. What is not sent or saved will be lost. Runs go on.")]
        if not unsent or await Confirm("Quit?", warning, "Quit").ask(self._view):
            self._view.app.exit()
