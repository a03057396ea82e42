"""The question of which of a connector's tools to call, and the form of its answer."""

import json
from typing import Any

from msgspec import Struct

from aicode.engines.agents.mcp_client import RemoteTool
from aicode.engines.runs.forms import TEXT, Form, record
from aicode.engines.runs.prompting import Cue
from aicode.errors import suggest
from aicode.text import clip, one_line

_LISTING_LIMIT = 60_000


class Offer(Struct):
    """Kept with the run, so that a resumed one chooses from the same tools."""

    connector: str
    tools: dict[str, RemoteTool]


class Choice(Struct, forbid_unknown_fields=True):
    tool: str = ""
    """Empty when none fits."""
    arguments: str = "{}"
    """As JSON in a string, since a schema that Codex enforces cannot hold any object."""
    reason: str = ""

    @property
    def values(self) -> Any:
        return json.loads(self.arguments or "{}")


def cue(offer: Offer) -> Cue:
    whole = "\n".join(
        f"- {name}: {one_line(it.description, 600)}\n  {json.dumps(it.schema)}" for name, it in offer.tools.items()
    )
    brief = "\n".join(f"- {name}: {one_line(it.description, 120)}" for name, it in offer.tools.items())
    listing = whole if len(whole) <= _LISTING_LIMIT else clip(brief, _LISTING_LIMIT)
    return Cue("call", {"message": offer.connector, "choices": listing})


def form(offer: Offer) -> Form[Choice]:
    def problem(choice: Choice) -> str:
        if not choice.tool:
            return ""
        if choice.tool not in offer.tools:
            return f"There is no such tool. {clip(suggest(choice.tool, offer.tools), 2000)}"
        schema = offer.tools[choice.tool].schema
        misfit = _misfit(choice, schema)
        return misfit and f"The arguments do not fit: {misfit}. Their schema is {clip(json.dumps(schema), 8000)}"

    reminder = 'Reply with one JSON object alone, with the strings "tool", "arguments" and "reason".'
    return Form(Choice, record(tool=TEXT, arguments=TEXT, reason=TEXT), reminder, problem, tries=3)


def _misfit(choice: Choice, schema: dict[str, Any]) -> str:
    from jsonschema import SchemaError, ValidationError, validate
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    try:
        if not isinstance(choice.values, dict):
            return "they are no JSON object"
        validate(choice.values, schema, registry=Registry())  # an empty one fetches no `$ref`
    except (ValueError, RecursionError):
        return "they are not JSON"
    except ValidationError as error:
        return one_line(error.message, 300)
    except (SchemaError, Unresolvable):  # the server can still judge them
        pass
    return ""
