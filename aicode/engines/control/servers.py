"""The agents that are models behind an HTTP API: configured, or found in a running Ollama."""

import os

from aicode.config.layers import Layers
from aicode.config.schema import AgentConfig
from aicode.engines.agents.http import addresses
from aicode.engines.agents.http.discovery import chat_models
from aicode.engines.agents.http.services import SERVICES
from aicode.engines.agents.interface import Agent, Price, Server

FOUND = "ollama/"
"""Begins the name of a model that was found."""

_OLDER_DEFAULT_MODEL = "codellama:13b"


def configured(layers: Layers, name: str, entry: AgentConfig) -> Agent:
    """Nothing is contacted: the settings may be a repository's own, and not trusted yet."""
    service = SERVICES[entry.type]
    if service.key_variable and not entry.model:
        raise layers.error(("agents", name, "model"), f"is required for {service.title}. Add it.")
    is_ollama = entry.type == "ollama"
    model = entry.model or (_OLDER_DEFAULT_MODEL if is_ollama else None)
    server = Server(
        endpoint=entry.endpoint or (addresses.ollama_endpoint(os.environ) if is_ollama else service.endpoint),
        api_key_env=entry.api_key_env or service.key_variable,
        offline=entry.offline,
        max_tokens=entry.max_tokens,
        temperature=entry.temperature,
        keep_alive=entry.keep_alive,
        context_size=entry.context_size,
        tools=entry.tools,
        price=Price(**entry.price.model_dump()) if entry.price else None,
    )
    # On loopback, a server of no stated kind that wants a key may well be a gateway to a hosted one.
    passes_on = service.key_variable or (entry.type == "openai-compatible" and entry.api_key_env)
    here = addresses.is_loopback(server.endpoint) and not (passes_on or addresses.is_cloud_model(model or ""))
    local = entry.offline if "offline" in entry.model_fields_set else here
    return Agent(name, entry.type, [], model, entry.timeout, local, entry.max_concurrent, server)


def ollama(endpoint: str | None = None, model: str | None = None) -> Agent:
    """At OLLAMA_HOST, unless told otherwise."""
    url = addresses.ollama_url(endpoint) if endpoint else addresses.ollama_endpoint(os.environ)
    name = FOUND + model.removesuffix(":latest") if model else "ollama"
    return Agent(name, "ollama", [], model, local=addresses.is_loopback(url), server=Server(endpoint=url))


def found(layers: Layers, *, offline: bool) -> list[Agent]:
    """A model that the config names is left to it, so that it can be switched off."""
    endpoint = addresses.ollama_endpoint(os.environ)
    if (offline or layers.config.settings.offline.enabled) and not addresses.is_loopback(endpoint):
        return []
    entries = layers.config.agents.values()
    taken = {addresses.short_name(entry.model or _OLDER_DEFAULT_MODEL) for entry in entries if entry.type == "ollama"}
    return [ollama(model=model) for model in chat_models(endpoint) if addresses.short_name(model) not in taken]
