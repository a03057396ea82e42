"""`aicode serve`."""

import click


@click.command("serve")
def cli() -> None:
    """Serve the API and the app over HTTP."""
