"""`aicode mcp`."""

import click


@click.command("mcp")
def cli() -> None:
    """Serve aicode's tools over MCP."""
