"""Stops a run whose budget is spent."""

from aicode.engines.agents.interface import Usage
from aicode.engines.runs.costs import dollars, total
from aicode.engines.runs.run import Halt, Run


class BudgetSpent(Halt):
    pass


def dollars_left(run: Run) -> float | None:
    budget = run.state.budget.usd
    return None if budget is None else budget - (total(step.usage for step in run.steps).cost_usd or 0)


def check_budget(run: Run) -> None:
    used = total(step.usage for step in run.steps)
    budget = run.state.budget.reached_by(used)
    tokens, more = used.input_tokens + used.output_tokens, f"To go on: aicode resume {run.state.id}"
    if budget.usd is not None:
        raise BudgetSpent(
            f"the budget of ${budget.usd:g} is spent ({dollars(used.cost_usd or 0)}). {more} --budget USD"
        )
    if budget.tokens is not None:
        raise BudgetSpent(f"the budget of {budget.tokens:,} tokens is spent ({tokens:,}). {more} --token-budget N")


async def note_uncounted(run: Run, agent: str, usage: Usage | None) -> None:
    budget = run.state.budget
    if budget.usd is not None and not run.plan.agents[agent].local and (not usage or usage.cost_usd is None):
        await run.note(f"{agent} reports no cost, so the budget in dollars does not count its steps.")
    if budget.tokens is not None and not usage:
        await run.note(f"{agent} reports no tokens, so the token budget does not count its steps.")
