"""The two ways in which a model uses tools: by its own tool calls, or by JSON that a schema holds it to."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from aicode.engines.agents.http.api import Call, Json, Message, Query
from aicode.engines.agents.http.tools import Toolbox
from aicode.engines.agents.interface import Request
from aicode.engines.agents.replies import last_fit

_SYSTEM = "You are a software engineer at work in a repository. Paths are from its top."
_EDITING = " Read a file before you edit it. Only tools change files: code in a reply does not. End with a short reply."
_READING = " You may read it, and cannot change it."
_ACTIONS = """

Each answer of yours is one JSON object: {"actions": [...], "reply": ...}
An action is an object with "tool" and that tool's arguments, such as {"tool": "read", "path": "a.py", "line": 1}
You are then told how the actions went. "reply" is null until you have finished, and then your final answer.
The tools:
"""


class _Written(Struct, forbid_unknown_fields=True):
    name: str
    arguments: Json


class _Answer(Struct):
    actions: list[Json]
    reply: Any = None


class Calling:
    def __init__(self, request: Request, toolbox: Toolbox) -> None:
        self._system = _SYSTEM + (_EDITING if request.edits else _READING if toolbox.tools else "")
        self._toolbox = toolbox
        self._schema: Mapping[str, Any] | None = None if toolbox.tools else request.schema

    def query(self, messages: Sequence[Message]) -> Query:
        return Query(self._system, _alternating(messages, "user"), self._toolbox.descriptions, self._schema)

    def understand(self, message: Message) -> str | None:
        """Fills in the message's calls, and returns its final reply if it has one."""
        # Small models often write a call as text, and the server does not notice it.
        written = None if message.calls else last_fit(message.text, _Written)
        if written and written.name in self._toolbox.tools and message.text.rstrip("` \n").endswith("}"):
            message.calls.append(Call(written.name, json.dumps(written.arguments)))
        return None if message.calls else message.text


class Answering(Calling):
    def __init__(self, request: Request, toolbox: Toolbox) -> None:
        super().__init__(request, toolbox)
        self._system += _ACTIONS + "\n".join(
            f"{tool['name']}({', '.join(tool['parameters']['properties'])}): {tool['description']}"
            for tool in toolbox.descriptions
        )
        self._schema = _envelope(toolbox.descriptions, request.schema or {"type": "string"})

    def query(self, messages: Sequence[Message]) -> Query:
        return Query(self._system, _alternating(messages, "user", "assistant"), schema=self._schema)

    def understand(self, message: Message) -> str | None:
        if not (answer := last_fit(message.text, _Answer)):
            if '"actions"' not in message.text:
                return message.text  # from a server that enforces no schema
            answer = _Answer([{"tool": "(not valid JSON)"}])
        message.calls = [Call(str(action.pop("tool", "")), json.dumps(action)) for action in answer.actions]
        if answer.reply is None or answer.reply == "":
            return None if message.calls else ""
        return answer.reply if isinstance(answer.reply, str) else json.dumps(answer.reply, ensure_ascii=False)


def _envelope(tools: Sequence[Json], reply: Mapping[str, Any]) -> Json:
    actions = [object_of(tool={"type": "string", "enum": [t["name"]]}, **t["parameters"]["properties"]) for t in tools]
    inner = {key: value for key, value in reply.items() if key != "$defs"}
    whole = object_of(
        actions={"type": "array", "items": {"anyOf": actions}}, reply={"anyOf": [inner, {"type": "null"}]}
    )
    return whole | {key: value for key, value in reply.items() if key == "$defs"}  # a reference starts at the top


def object_of(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


def _alternating(messages: Sequence[Message], *as_text: str) -> list[Message]:
    """The calls of the given roles become text. Many templates refuse two messages of one role in a row."""
    result: list[Message] = []
    for message in messages:
        parts = [message]
        if message.role in as_text and message.calls:
            outputs = "\n".join(
                f"<{call.name} {call.values.get('path', '')}>\n{call.output}\n</{call.name}>" for call in message.calls
            )
            parts = [Message(message.role, message.text), Message("user", outputs)]
        for part in parts:
            if result and result[-1].role == part.role == "user":
                part = Message("user", f"{result.pop().text}\n\n{part.text}")
            result.append(part)
    return result
