"""`aicode demo`."""

import click


@click.command("demo")
def cli() -> None:
    """Try aicode with scripted agents."""
