"""A request's MCP servers, as a session is given them."""

from typing import Any

from acp import schema

from aicode.engines.agents import wiring
from aicode.engines.agents.acp.updates import Updates
from aicode.engines.agents.connector import OWN_SERVER
from aicode.engines.agents.interface import Notice, Request


def servers_for(request: Request, cli: str, can: schema.AgentCapabilities, updates: Updates) -> list[Any]:
    servers = []
    if cli == "copilot":  # it takes them only as an option
        return []
    for connector, server in zip(request.connectors, wiring.wire(request), strict=True):
        if cli == "gemini" and not request.loads_project_settings:
            why = "it starts MCP servers only where it loads the repository's settings"
        elif server.url and not (can.mcp_capabilities and can.mcp_capabilities.http):
            why = "it takes no MCP server over HTTP"
        else:
            servers.append(_described(server))
            continue
        if connector.name != OWN_SERVER:
            updates.tell(Notice(f"It goes without the connector {connector.name}: {why}."))
    return servers


def _described(server: wiring.Wired) -> schema.HttpMcpServer | schema.McpServerStdio:
    if server.url:
        headers = [schema.HttpHeader(name=name, value=server.variables[it]) for name, it in server.headers.items()]
        return schema.HttpMcpServer(type="http", name=server.name, url=server.url, headers=headers)
    env = [schema.EnvVariable(name=name, value=value) for name, value in server.variables.items()]
    return schema.McpServerStdio(name=server.name, command=server.command[0], args=server.command[1:], env=env)
