"""`aicode init`."""

import click


@click.group("init")
def cli() -> None:
    """Write .aicode/ from what a scan finds."""
