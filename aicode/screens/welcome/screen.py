"""What aicode found here, and the ways on: a first task, the demo, or the settings."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from textual import work
from textual.app import ComposeResult
from textual.widget import Widget

from aicode.errors import explain
from aicode.screens.desk import Desk
from aicode.screens.dialogs import Option
from aicode.screens.view import View
from aicode.screens.welcome import DEMO, words
from aicode.screens.welcome.facts import Facts
from aicode.widgets.ink import Paragraph, mark
from aicode.widgets.listing import Listing, Sides
from aicode.widgets.offers import Offer, offer, offers_of

if TYPE_CHECKING:
    from aicode.engines.agents.health import Health
    from aicode.engines.agents.interface import Agent
    from aicode.engines.control.survey import Survey
    from aicode.engines.runs.journal import Journal

_TRUST = Option("trust", "Write a first task", "Trusts all of the above, for this project")
_DEMO = Option(DEMO, "Watch the demo", "Scripted agents. It needs no account")
_AGAIN = Option("again", "Look again", "After installing an agent, or logging in")
_SETTINGS = Option("settings", "Open the settings", "Agents, local models, checks")


class WelcomeScreen(View):
    AUTO_FOCUS = "#choices"
    DEFAULT_CLASSES = "card"

    def __init__(self, desk: Desk, on_done: Callable[[], object]) -> None:
        super().__init__(desk)
        self._on_done = on_done
        self._facts = Facts(f"Welcome to aicode, in {desk.checkout.root.name}")
        self._facts.show(words.opening())
        self._choices = Listing(self._describe, lambda option: option.value, id="choices")
        self._choices.when_empty("Looking for agents and checks…")
        self._found: Survey | None = None
        self._has_looked = False

    def compose(self) -> ComposeResult:
        yield from (self._facts, self._choices, self.key_bar)

    def panels(self) -> list[Widget]:
        return [self._choices]

    def hints(self) -> Mapping[str, str]:
        more = {"page_down": "Read on"} if self._facts.rows_below else {}
        more |= {"page_up": "Read back"} if self._facts.scroll_y else {}
        return {"enter": "Choose", **more, "down": "Next", "back": "Skip", "quit": ""}

    def offers(self) -> dict[str, Offer]:
        return super().offers() | {name: each for name, each in offers_of([self._facts]).items() if "page" in name}

    async def reload(self, journal: Journal) -> bool:
        return False

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self._look)  # at first, and again after the settings

    def on_facts_scrolled(self) -> None:
        self._choices.refresh()
        self.show_hints()

    @work(group="survey", exclusive=True)
    async def _look(self) -> None:
        try:
            found = await asyncio.to_thread(_survey, self.desk)
        except Exception as error:
            self._show_failure(error)
            return
        from aicode.engines.control.survey import health_of

        healths: dict[str, Health | None] = {}

        async def ask(agent: Agent) -> None:
            healths[agent.name] = await health_of(agent, found)
            self._facts.show(words.describe(found, healths))

        self._found, self._has_looked = found, True
        self._show(words.describe(found, healths), [_TRUST] * bool(found.agents) + [_DEMO, _AGAIN, _SETTINGS])
        await asyncio.gather(*map(ask, found.agents))

    def _show_failure(self, error: Exception) -> None:
        from aicode.config.document import ConfigError

        self._found = None
        text = [*words.opening(), Paragraph(), Paragraph(explain(error), "", mark("bad"))]
        self._show(text, [_SETTINGS, _AGAIN, _DEMO])
        if isinstance(error, ConfigError) and not self._has_looked and self.is_active:
            self.perform("settings")
        self._has_looked = True

    def _show(self, text: list[Paragraph], choices: list[Option]) -> None:
        self._facts.show(text)
        if choices != self._choices.items:
            self._choices.show(choices)
            self._choices.put_cursor(0)
        self.show_hints()

    def _describe(self, option: Option) -> Sides:
        detail = "First shows the rest of the above" if option is _TRUST and self._facts.rows_below else option.detail
        return [(f" {option.label:<20}", "bold"), (detail, "$muted")], []

    async def action_perform(self, name: str, key_position: int = 0) -> None:
        """The task may be typed right behind Enter, and must wait for the trust to be stored and the box to show."""
        await super().action_perform(name, key_position)
        if choosing := self.desk.errands.get("enter"):
            await choosing
            if isinstance(top := self.app.screen, View):
                await top.ready.wait()

    @offer("enter", unless=lambda screen: "" if screen._choices.current else "Still looking. Try again in a moment.")
    async def choose(self) -> None:
        choice = self._choices.current
        if choice is _TRUST and self._facts.rows_below:  # nothing is trusted unseen
            self._facts.screen_down()
        elif choice is _TRUST and self._found:
            from aicode.engines.control.planning import grant

            consent = self._found.consent
            await grant(await self.desk.journal(), self.desk.checkout, consent)
            self.skip()
        elif choice is _DEMO:
            self.app.exit(DEMO)
        elif choice is _AGAIN:
            self._look()
            self.tell("Looking again.")
        else:
            self.perform("settings")

    @offer("back")
    def skip(self) -> None:
        self._on_done()


def _survey(desk: Desk) -> Survey:
    from aicode.engines.control.survey import survey

    return survey(desk.checkout, desk.config_files)
