"""Makes a request's MCP servers fit for any CLI to start, with no key in a file or on a command line."""

import os
import shlex
from collections.abc import Callable
from typing import Any, NamedTuple

from aicode.engines.agents.backend import scratch_file
from aicode.engines.agents.connector import Connector
from aicode.engines.agents.interface import Agent, Request

_BACKENDS = ("claude", "codex", "copilot", "opencode", "acp")
_SHELL = "/bin/sh"


class Wired(NamedTuple):
    name: str
    command: list[str]
    url: str
    headers: dict[str, str]
    """For each, the variable that holds its value."""
    variables: dict[str, str]
    """The CLI must be started with these, and pass them on."""

    def entry(self, reference: Callable[[str], str] = "${{{}}}".format) -> dict[str, Any]:
        """As in the `mcpServers` of several CLIs' settings."""
        if self.url:
            headers = {header: reference(variable) for header, variable in self.headers.items()}
            return {"type": "http", "url": self.url, "headers": headers}
        env = {variable: reference(variable) for variable in self.variables}
        return {"type": "stdio", "command": self.command[0], "args": self.command[1:], "env": env}


def takes_connectors(agent: Agent) -> bool:
    """Gemini CLI reads servers only from its settings, unless it is driven through ACP."""
    return agent.backend in _BACKENDS


def wire(request: Request) -> list[Wired]:
    return [_wired(request, number, connector) for number, connector in enumerate(request.connectors)]


def variables_of(servers: list[Wired]) -> dict[str, str]:
    return {name: value for server in servers for name, value in server.variables.items()}


def _wired(request: Request, number: int, connector: Connector) -> Wired:
    referring = {name: text for name, text in connector.env.items() if "${" in text}
    values = connector.filled(connector.headers if connector.url else referring)
    # A CLI that keeps whatever is named like a token from its shell does so with these too.
    carriers = {name: f"AICODE_MCP_TOKEN_{number}_{index}" for index, name in enumerate(values)}
    variables = {carriers[name]: value for name, value in values.items()}
    if connector.url:
        return Wired(connector.alias, [], connector.url, carriers, variables)
    script = scratch_file(request, f"mcp-{number}.sh", _script(request, connector, carriers))
    return Wired(connector.alias, [_SHELL, script], "", {}, variables)


def _script(request: Request, connector: Connector, carriers: dict[str, str]) -> str:
    """A server runs outside the agent's sandbox, so no search path of its may lead into the workspace."""
    moved = [name for name, value in request.env.items() if value != os.environ.get(name) and "AICODE_" not in name]
    lines = [
        f"export {name}={shlex.quote(os.environ[name])}" if name in os.environ else f"unset {name}"
        for name in sorted({"PATH", *moved})
    ]
    for name, text in connector.env.items():
        lines.append(
            f"export {shlex.quote(name)}=" + (f'"${carriers[name]}"' if name in carriers else shlex.quote(text))
        )
    return "\n".join([*lines, f"cd {shlex.quote(connector.cwd)} && exec {shlex.join(connector.command)}\n"])
