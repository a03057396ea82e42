"""Ways to put agents to work. Each is a module, named by its options in `engines.runs.options`."""

from importlib import import_module
from typing import Protocol, cast

from aicode.engines.checks.evidence import Evidence
from aicode.engines.runs.plan import Plan
from aicode.engines.runs.prompting import Cue
from aicode.engines.runs.run import Run


class Strategy(Protocol):
    async def carry_out(self, run: Run) -> Evidence:
        """One turn. It may decide only from the results of its steps, since a resumed run calls it again."""

    def first_cue(self, plan: Plan) -> Cue:
        """For a dry run to show."""


def of(plan: Plan) -> Strategy:
    return cast(Strategy, import_module(f"{__name__}.{plan.strategy.name}"))
