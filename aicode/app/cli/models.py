"""Commands about the models on the user's own servers."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from aicode.app.cli import common
from aicode.app.cli.common import command, echo, echo_json, echo_table
from aicode.errors import AicodeError
from aicode.text import one_line

if TYPE_CHECKING:
    from aicode.engines.agents.http.library import Stage
    from aicode.engines.agents.interface import Agent
    from aicode.engines.runs.journal import Journal

_endpoint = click.option("--endpoint", metavar="URL", help="The Ollama to use, in place of OLLAMA_HOST.")


@command("list")
@_endpoint
async def _list(journal: Journal, endpoint: str | None, as_json: bool) -> int:
    """List the models in Ollama and on the configured servers."""
    import asyncio

    import msgspec

    from aicode.engines.agents.http import library

    agents = [agent for agent in await _agents(journal, endpoint) if not library.is_hosted(agent)]
    servers = {agent.server.endpoint.replace("//localhost:", "//127.0.0.1:"): agent for agent in agents if agent.server}

    async def ask(agent: Agent) -> list[library.Listed] | None:
        try:
            return await library.models_of(agent, os.environ)
        except AicodeError as error:
            echo(str(error), err=True)
            return None

    answers = await asyncio.gather(*map(ask, servers.values()))
    found = [model for answer in answers for model in answer or []]
    if as_json:
        echo_json(msgspec.to_builtins(found))
    elif found:
        rows = [[one_line(m.name), "remote" if m.remote else _size(m.size), m.endpoint] for m in found]
        echo_table([["MODEL", "SIZE", "SERVER"], *rows])
    elif [] in answers:
        echo("No models yet. Get one with: aicode models pull MODEL")
    return int(all(answer is None for answer in answers))


@command("status")
@_endpoint
async def _status(journal: Journal, endpoint: str | None, as_json: bool) -> None:
    """Show whether each model's server is ready. No model is called."""
    import asyncio

    from aicode.engines.agents.http.health import examine

    agents = await _agents(journal, endpoint)
    pairs = list(zip(agents, await asyncio.gather(*(examine(agent, os.environ) for agent in agents)), strict=True))
    if as_json:
        return echo_json(
            [
                {"name": agent.name, "type": agent.backend, "endpoint": agent.server and agent.server.endpoint}
                | {"model": agent.model, "offline": agent.local, "version": health.version}
                | {"ready": not health.problem, "problem": health.problem or None, "fix": health.fix or None}
                for agent, health in pairs
            ]
        )
    rows = [["AGENT", "TYPE", "MODEL", "STATE"]]
    for agent, health in pairs:
        state = f"{health.problem}. {health.fix}" if health.problem else "ready, local" if agent.local else "ready"
        rows.append([one_line(cell, 300) for cell in (agent.name, agent.backend, agent.model or "", state)])
    return echo_table(rows)


@command("pull")
@click.argument("model")
@_endpoint
@click.option("--insecure", is_flag=True, help="Let Ollama use a registry that has no TLS.")
async def _pull(_: Journal, model: str, endpoint: str | None, insecure: bool, as_json: bool) -> None:
    """Have Ollama download a model."""
    from aicode.engines.agents.http import library
    from aicode.engines.control.servers import ollama

    with _progress() as show:
        await library.pull(ollama(endpoint), model, show, insecure=insecure)
    common.report(as_json, {"pulled": model}, f"Pulled {model}.")


@command("remove")
@click.argument("model")
@_endpoint
async def _remove(_: Journal, model: str, endpoint: str | None, as_json: bool) -> None:
    """Have Ollama delete a model."""
    from aicode.engines.agents.http import library
    from aicode.engines.control.servers import ollama

    await library.remove(ollama(endpoint), model)
    common.report(as_json, {"removed": model}, f"Removed {model}.")


models = click.Group("models", [_list, _status, _pull, _remove], help="List, check, pull and remove local models.")


async def _agents(journal: Journal, endpoint: str | None) -> list[Agent]:
    """Ollama itself, and every agent that is a model."""
    from aicode.engines.control.planning import load_project
    from aicode.engines.control.servers import ollama

    if endpoint:
        return [ollama(endpoint)]
    project, _ = await load_project(journal, common.repository_if_any(), common.config_files())
    candidates = project.roster.candidates.values()
    return [ollama(), *(each.agent for each in candidates if each.agent.server and not each.problem)]


@contextmanager
def _progress() -> Iterator[Callable[[Stage], None]]:
    """A line for each stage, with a bar for each download."""
    with ExitStack() as line:
        bars = {}

        def show(stage: Stage) -> None:
            if stage.name not in bars:
                line.close()
                label = f"{one_line(stage.name, 40)} {_size(stage.size)}".strip()
                bars[stage.name] = click.progressbar(length=stage.size, label=label, file=sys.stderr, width=0)
                if stage.size:
                    line.enter_context(bars[stage.name])
                else:
                    echo(label, err=True)
            if stage.size:
                bars[stage.name].update(stage.done - bars[stage.name].pos)

        yield show


def _size(size: int | None) -> str:
    return "" if not size else f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
