"""`aicode skills`."""

import click


@click.group("skills")
def cli() -> None:
    """Skills, specialists and rules."""
