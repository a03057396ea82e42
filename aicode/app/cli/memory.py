"""`aicode memory`."""

import click

from aicode.app.cli import memory_files, memory_reading, memory_writing


@click.group("memory")
def cli() -> None:
    """What earlier runs learned, and what you wrote down.

    Each project has its own memory, and all share a global one. ID is a memory's id, or a unique prefix of it.
    """


for _module in (memory_reading, memory_writing, memory_files):
    for _value in vars(_module).values():
        if isinstance(_value, click.Command):
            cli.add_command(_value)
