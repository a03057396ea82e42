"""The question that the router is asked, and the form of its answer."""

from collections.abc import Mapping

from msgspec.structs import replace

from aicode.engines.agents.connector import Connector
from aicode.engines.runs.forms import TEXT, Form, one_of, record
from aicode.engines.runs.options import Ask, Specialist
from aicode.engines.runs.prompting import Cue
from aicode.engines.runs.scenes import Route
from aicode.text import one_line

UNKNOWN, CONNECTOR = "unknown", "connector:"


def with_connectors(options: Ask, connectors: Mapping[str, Connector]) -> Ask:
    """Each is offered as one more specialist."""
    more = {
        CONNECTOR + name: Specialist(f"One call to the service {name}, and no work on the code. {it.description}", "")
        for name, it in connectors.items()
    }
    return replace(options, specialists=options.specialists | more)


def describe(route: Route) -> str:
    if not route.specialist.startswith(CONNECTOR):
        return str(route)
    return f"{route.specialist}, by {route.agent}. One call, which you confirm if it may write. {route.reason}".strip()


def cue(options: Ask, agents: str) -> Cue:
    specialists = "\n".join(f"- {name}: {one_line(it.description, 300)}" for name, it in options.specialists.items())
    hint = f"\nBy its words alone, it suggests: {', '.join(options.ranked)}." if options.ranked else ""
    return Cue("route", {"choices": specialists + hint, "message": agents})


def form(options: Ask) -> Form[Route]:
    def problem(route: Route) -> str:
        if route.specialist == UNKNOWN:
            return ""
        if route.specialist not in options.specialists:
            return f"The specialist must be one of: {', '.join(options.specialists)}, {UNKNOWN}."
        return "" if route.agent in options.agents else f"The agent must be one of: {', '.join(options.agents)}."

    specialist, agent = one_of(*options.specialists, UNKNOWN), one_of(*options.agents)
    return Form(
        Route,
        record(specialist=specialist, agent=agent, edits={"type": "boolean"}, reason=TEXT),
        'Your reply held no route that can be read. Reply with one JSON object alone, with "specialist", "agent",'
        ' "edits" and "reason".',
        problem,
    )
