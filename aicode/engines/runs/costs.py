"""Adds up what a run's agents used."""

from collections.abc import Iterable, Mapping, Sequence

from aicode.engines.agents.interface import Agent, Usage
from aicode.engines.runs.state import Step
from aicode.text import listed


def total(usages: Iterable[Usage | None]) -> Usage:
    """As much as is known."""
    known = [usage for usage in usages if usage]
    costs = [usage.cost_usd for usage in known if usage.cost_usd is not None]
    tokens = sum(usage.input_tokens for usage in known), sum(usage.output_tokens for usage in known)
    return Usage(*tokens, sum(costs) if costs else None)


def sum_up(steps: Sequence[Step], agents: Mapping[str, Agent]) -> tuple[float | None, str]:
    """The cost, if all of it is known, and a sentence that says what is."""
    steps = [step for step in steps if step.kind == "agent"]
    used = total(step.usage for step in steps)
    if not (tokens := used.input_tokens + used.output_tokens):
        return None, ""
    unknown = list(dict.fromkeys(step.agent for step in steps if not step.usage or step.usage.cost_usd is None))
    cost = f"cost unknown for {listed(unknown)}" if unknown else dollars(used.cost_usd or 0)
    if unknown and used.cost_usd:
        cost = f"{dollars(used.cost_usd)}, and {cost}"
    local = total(step.usage for step in steps if agents[step.agent].local)
    share = (local.input_tokens + local.output_tokens) / tokens
    at_least = "" if all(step.usage for step in steps) else "At least "
    words = f"{at_least}{used.input_tokens:,} tokens in and {used.output_tokens:,} out; {cost}"
    return None if unknown else used.cost_usd, words + (f"; {share:.0%} of the tokens were local" if share else "")


def dollars(amount: float) -> str:
    return f"${amount:.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"
