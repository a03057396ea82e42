"""What the loop and the three protocols say to one another."""

import json
import uuid
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct, field

from aicode.engines.agents.fields import Fields
from aicode.engines.agents.http.connection import Connection

Json = dict[str, Any]


class Call(Struct):
    name: str
    arguments: str = ""
    """JSON, unless the model garbled it."""
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:12]}")
    output: str = "Interrupted before it finished."
    echo: Json = {}
    """What the server wants back with it."""

    @property
    def values(self) -> Json:
        try:
            values = json.loads(self.arguments)
        except (ValueError, RecursionError):
            return {}
        return values if isinstance(values, dict) else {}


class Message(Struct):
    role: Literal["user", "assistant"]
    text: str = ""
    calls: list[Call] = []
    """With a prompt, these are calls that aicode made, to give the model a start."""
    echo: Json = {}
    """Reasoning that the server wants back with it."""


class Query(Struct, frozen=True):
    system: str
    messages: Sequence[Message]
    tools: Sequence[Json] = ()
    """Each with a name, a description and parameters."""
    schema: Mapping[str, Any] | None = None
    """When there is one, no tool may be called: most servers cannot do both."""


class Turn(Struct):
    """One reply, as much as has arrived."""

    message: Message = field(default_factory=lambda: Message("assistant"))
    stop: str = ""
    input_tokens: int = 0
    """With those that were read from a cache or written to it."""
    cache_reads: int = 0
    cache_writes: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    parts: dict[int, Any] = {}
    """What is still being streamed, by its index."""


class Abilities(Struct, frozen=True):
    tools: bool
    context_size: int


class Api(ABC):
    cache_read_price = 1.0
    """As a share of the price of input."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.agent = connection, connection.agent
        self.server, self.service = connection.server, connection.service

    @property
    @abstractmethod
    def chat_url(self) -> str: ...

    async def abilities(self) -> Abilities:
        """Called once, before any query."""
        return Abilities(True, self.server.context_size or self.service.context_size)

    @abstractmethod
    def body(self, query: Query) -> Json: ...

    @abstractmethod
    def read(self, event: Fields, turn: Turn) -> str:
        """Adds an event to the turn, all but its text, which is returned."""


def given(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
