"""Whether a model's server is fit to work, as far as can be told without calling the model."""

import asyncio
from collections.abc import Mapping

from aicode.engines.agents.health import Health
from aicode.engines.agents.http.connection import Connection
from aicode.engines.agents.http.library import is_hosted, listed_by
from aicode.engines.agents.http.ollama import Ollama
from aicode.engines.agents.http.openai import OpenAi
from aicode.engines.agents.http.trouble import Trouble
from aicode.engines.agents.interface import Agent
from aicode.errors import suggest

_SECONDS = 6


async def examine(agent: Agent, env: Mapping[str, str]) -> Health:
    """Gives up in time, and never raises. A hosted service is not contacted."""
    version = None
    try:
        connection = Connection(agent, env)
        if not is_hosted(agent):
            async with connection, asyncio.timeout(_SECONDS):
                if connection.service.protocol == "ollama":
                    ollama = Ollama(connection)
                    version = (await connection.fetch(ollama.url("version")))["version"].text
                    if agent.model:
                        await ollama.is_remote()
                else:
                    version = await _examine_compatible(connection)
    except TimeoutError:
        return Health(version, problem=f"No answer in {_SECONDS}s", fix="Restart the server, or check its endpoint.")
    except Trouble as trouble:
        return Health(version, False if trouble.failure.kind == "no_login" else None, trouble.problem, trouble.fix)
    return Health(version or None)


async def _examine_compatible(connection: Connection) -> str:
    names, wanted = [model.name for model in await listed_by(connection)], connection.agent.model
    properties = await OpenAi(connection).properties()
    # llama.cpp answers with the model that it has loaded, whatever name it is given.
    if wanted and names and wanted not in names and not properties["model_path"]:
        raise Trouble("crashed", f"The server has no model {wanted}", suggest(wanted, names[:20]))
    return properties["build_info"].text
