"""The dialogs that choose how the next task is run, or what it is."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from aicode.screens.dialogs import Option, Pick, PickSeveral
from aicode.screens.view import View
from aicode.screens.workflow import planner
from aicode.screens.workflow.choices import STRATEGIES, Strategy
from aicode.text import one_line
from aicode.widgets.ink import Paragraph
from aicode.widgets.offers import offer

if TYPE_CHECKING:
    from aicode.screens.workflow.composer import Composer

_AGENTS_ARE = {
    "race": "Each makes its own try. One alone tries twice.",
    "swarm": "They take the parts in turn, and the first one plans.",
    "ask": "The router chooses among them.",
}


class Pickers:
    def __init__(self, view: View, composer: Composer) -> None:
        self._view, self._composer = view, composer
        self._menu: planner.Menu | None = None
        """Read ahead, so that a picker opens in time for the letters typed next."""
        self._workflows: Pick | None = None

    async def read_menu(self) -> planner.Menu:
        self._menu = await planner.menu(self._view.desk)
        if self._workflows:
            self._workflows.show(self._menu.workflows)
        return self._menu

    @offer("strategy")
    async def pick_strategy(self) -> None:
        options, choices = [Option(name, name, about) for name, about in STRATEGIES.items()], self._composer.choices
        if name := await Pick("Strategy", options, first=choices.strategy).ask(self._view):
            self._composer.choose(choices._replace(strategy=cast(Strategy, name)))

    @offer("workflow")
    async def pick_workflow(self) -> None:
        choices, menu = self._composer.choices, self._menu or await self.read_menu()
        self._workflows = Pick("Workflow", menu.workflows, first=choices.workflow)
        self._composer.preview()  # for a workflow that was added since they were read
        name, self._workflows = await self._workflows.ask(self._view), None
        if name:
            self._composer.choose(choices.after("workflow", name))

    @offer("agents")
    async def pick_agents(self) -> None:
        composer, menu = self._composer, self._menu or await self.read_menu()
        choices, usual = composer.choices_as_typed, Option("", "as configured", "Let the settings decide")
        if choices.takes_several_agents:
            about, options = [Paragraph(_AGENTS_ARE[choices.strategy])], [usual, *menu.agents]
            names = await PickSeveral(f"Agents for the {choices.strategy}", options, about, choices.agents).ask(
                composer
            )
        else:
            pick = Pick("One agent for every step", [usual, *menu.agents], first="".join(choices.agents[:1]))
            names = None if (name := await pick.ask(composer)) is None else [name]
        if names is not None:
            composer.choose(composer.choices._replace(agents=tuple(filter(None, names))))

    @offer("history")
    async def pick_earlier_task(self) -> None:
        if not (tasks := await self._composer.box.earlier_tasks()):
            return self._view.tell("No task has been started here yet. Write the first one.")
        options = [Option(task, one_line(task, 300)) for task in tasks]
        if task := await Pick("Earlier tasks", options).ask(self._view):
            self._composer.add(task)
        return None
