"""The models that a server of the user's own has: listing them, and with Ollama adding and removing them."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import aclosing

from msgspec import Struct

from aicode.engines.agents.http.connection import Connection
from aicode.engines.agents.http.ollama import Ollama
from aicode.engines.agents.http.openai import versioned
from aicode.engines.agents.http.services import SERVICES
from aicode.engines.agents.http.trouble import NotFound, Trouble
from aicode.engines.agents.interface import Agent

_ANSWER_SECONDS = 10


class Listed(Struct, frozen=True):
    name: str
    endpoint: str
    size: int | None
    """In bytes."""
    remote: bool = False
    """Ollama passes it on to another host."""


class Stage(Struct, frozen=True):
    """Of a pull. Only the download of a file has a size."""

    name: str
    done: int
    size: int


def is_hosted(agent: Agent) -> bool:
    return bool(SERVICES[agent.backend].key_variable or (agent.key_variable and not agent.local))


async def listed_by(connection: Connection) -> list[Listed]:
    endpoint = connection.server.endpoint
    if connection.service.protocol == "ollama":
        models = await Ollama(connection).installed()
        return [Listed(m["name"].text, endpoint, m["size"].integer, bool(m["remote_host"])) for m in models]
    data = (await connection.fetch(f"{versioned(endpoint)}/models"))["data"]
    return [Listed(model["id"].text, endpoint, model["meta"]["size"].integer or None) for model in data]


async def models_of(agent: Agent, env: Mapping[str, str]) -> list[Listed]:
    try:
        async with Connection(agent, env) as connection, asyncio.timeout(_ANSWER_SECONDS):
            return await listed_by(connection)
    except TimeoutError:
        raise Trouble("silent", f"No answer from {connection.server.endpoint}", "Restart the server.") from None


async def pull(ollama: Agent, model: str, show: Callable[[Stage], None], *, insecure: bool) -> None:
    status = ""
    async with Connection(ollama, {}) as connection:
        body = {"model": model, "insecure": insecure}
        async with aclosing(connection.events(Ollama(connection).url("pull"), body)) as events:
            async for event in events:
                status = event["status"].text
                show(Stage(status, event["completed"].integer, event["total"].integer))
    if status != "success":
        raise Trouble("transient", "The download stopped", "Pull again: it goes on from where it was.")


async def remove(ollama: Agent, model: str) -> None:
    async with Connection(ollama, {}) as connection:
        try:
            await connection.fetch(Ollama(connection).url("delete"), {"model": model}, "DELETE")
        except NotFound:
            raise Trouble("crashed", f"There is no model {model}", "See `aicode models list`.") from None
