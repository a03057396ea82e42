"""`aicode demo`."""

import sys

import click

from aicode.app.cli import common


@click.command("demo")
@click.option("--plain", is_flag=True, help="Print it, even on a terminal.")
@common.json_option
def cli(plain: bool, as_json: bool) -> int | None:
    """Try aicode with scripted agents, in a sample repository. It needs no account, and changes nothing of yours."""
    if not (plain or as_json) and sys.stdin.isatty() and sys.stdout.isatty():
        from aicode.app.demo.application import open_demo

        open_demo()
        return 0
    from aicode.app.demo.plain import play
    from aicode.app.demo.sandbox import sandbox

    with sandbox(pace=0) as checkout:
        return common.with_journal(lambda journal: play(journal, checkout, as_json=as_json))
