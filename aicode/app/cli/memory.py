"""`aicode memory`."""

import click


@click.group("memory")
def cli() -> None:
    """What earlier runs learned."""
