"""`aicode config`."""

import click


@click.group("config")
def cli() -> None:
    """Read and change settings."""
