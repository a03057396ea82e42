"""How the next task is to be run, and the `/` commands that say so."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from aicode.errors import UsageError, suggest

if TYPE_CHECKING:
    from aicode.engines.control.order import Order

Strategy = Literal["workflow", "team", "race", "swarm", "ask"]
STRATEGIES: dict[Strategy, str] = {
    "workflow": "Steps in a row, such as implement, review and refine",
    "team": "Roles talk it through, and you can join in",
    "race": "Several agents try, and the evidence picks one",
    "swarm": "A large goal in parallel parts, once you approve the plan",
    "ask": "The right specialist answers, or makes the change",
}
_STARTERS: dict[str, Strategy] = {"run" if name == "workflow" else name: name for name in STRATEGIES}
COMMANDS = {
    **{command: ("TASK", STRATEGIES[strategy]) for command, strategy in _STARTERS.items()},
    "workflow": ("NAME", "Use this workflow. Alone, pick one"),
    "agents": ("A,B", "Use these agents. Alone, pick them"),
    "check": ("COMMAND", "Judge by this command only. Alone, by the usual checks"),
    "budget": ("DOLLARS", "Stop a run that has spent this. Alone, as in the settings"),
}
"""What each takes, and what it does. The actions on offer are commands too, and take nothing."""
_COMMAND = re.compile(r"/([\w-]+)(?:\s+|\Z)")


class Choices(NamedTuple):
    strategy: Strategy = "workflow"
    workflow: str = "default"
    agents: tuple[str, ...] = ()
    check: str = ""
    dollars: float | None = None

    @property
    def takes_several_agents(self) -> bool:
        return self.strategy not in ("workflow", "team")

    def order(self, task: str | None, config_files: Sequence[Path]) -> "Order":
        from aicode.engines.control.order import Order
        from aicode.engines.runs.plan import Budget

        several = self.takes_several_agents
        return Order(
            task=task,
            strategy=self.strategy,
            workflow=self.workflow,
            agent=self.agents[0] if len(self.agents) == 1 and not several else None,
            agents=list(self.agents) if several else [],
            approve=self.strategy == "swarm",
            checks=[self.check] if self.check else [],
            budget=Budget(self.dollars),
            config_files=list(config_files),
        )

    def for_text(self, text: str) -> tuple["Choices", str]:
        """With the strategy that the text begins by naming, and the task that follows."""
        if (found := _COMMAND.match(text)) and found[1] in _STARTERS:
            return self._replace(strategy=_STARTERS[found[1]]), text[found.end() :]
        return self, text

    def after(self, command: str, argument: str) -> "Choices":
        match command:
            case "workflow":
                return self._replace(strategy="workflow", workflow=argument)
            case "agents":
                return self._replace(agents=tuple(argument.replace(",", " ").split()))
            case "check":
                return self._replace(check=argument)
            case "budget":
                return self._replace(dollars=_dollars(argument) if argument else None)
        return self._replace(strategy=_STARTERS[command])

    def __str__(self) -> str:
        how = f"workflow: {self.workflow}" if self.strategy == "workflow" else f"strategy: {self.strategy}"
        who = ", ".join(self.agents)
        if who and not self.takes_several_agents:
            who = f"only {who}" if len(self.agents) == 1 else f"{who} for a race"
        return " · ".join(filter(None, [how, who, f"up to ${self.dollars:g}" if self.dollars else ""]))


def command_in(text: str, actions: Collection[str]) -> tuple[str, str] | None:
    """Its name and its argument. None for a task, which may begin with a path, as in `/health is down`."""
    if not (found := _COMMAND.match(text)):
        return None
    name, argument = found[1], text[found.end() :].strip()
    if name in _STARTERS and argument:
        return None
    if name in COMMANDS or (name in actions and not argument):
        return name, argument
    if not argument or get_close_matches(name, COMMANDS, cutoff=0.75):
        near = suggest(name, [*COMMANDS, *actions])
        raise UsageError(f"There is no command /{name}. To begin a task with it, put a space first. {near}")
    return None


def _dollars(text: str) -> float:
    if not re.fullmatch(r"\$?\d{0,9}\.?\d{1,9}", text) or not (amount := float(text.removeprefix("$"))):
        raise UsageError("A budget is a number of dollars above 0, as in: /budget 2.50")
    return amount
