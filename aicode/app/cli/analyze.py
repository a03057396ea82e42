"""`aicode analyze`."""

import click


@click.group("analyze")
def cli() -> None:
    """Analyse the project."""
