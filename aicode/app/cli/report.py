"""`aicode report`."""

import click


@click.command("report")
def cli() -> None:
    """Report on runs and agents."""
