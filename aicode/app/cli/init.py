"""`aicode init`."""

import click

from aicode.app.cli import common


@click.command("init")
@common.config_option
@common.json_option
def cli(as_json: bool) -> None:
    """Write .aicode/ from what a scan finds. Nothing is overwritten."""
    from aicode.app.cli.graph_common import ProgressLine
    from aicode.engines.control.initialising import initialise

    done = initialise(common.repository(), ProgressLine())
    lines = [*(f"Wrote {path}" for path in done.written), *(f"Kept {path}" for path in done.kept)]
    lines += [f"Check: {check}" for check in done.checks] + done.notes
    common.report(as_json, vars(done), "\n".join(lines))
