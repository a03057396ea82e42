"""The command line. Each command imports what it needs when it runs, so that none pays for another."""

import io
import os
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import click

from aicode import __version__
from aicode.app.cli.common import config_option, repository_if_any
from aicode.errors import AicodeError, UsageError, explain
from aicode.text import plain

_APART = ("analyze", "completion", "config", "demo", "graph", "init", "mcp", "memory", "report", "serve", "skills")
"""Each is the `cli` of the module of that name."""


class _Commands(click.Group):
    """Loads only the part that a command belongs to, so that none slows another's start."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        _add_commands()
        return sorted([*self.commands, *_APART])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _APART:
            command: click.Command = import_module(f"{__name__}.{cmd_name}").cli
            return command
        _add_commands()
        return super().get_command(ctx, cmd_name)


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="aicode")
@config_option
@click.pass_context
def aicode(context: click.Context) -> None:
    """Hand a task to your coding agents, and get back a change with proof that it works.

    With no command, this opens the app. RUN is a run's id, a unique prefix of one, or `last`.
    """
    if context.invoked_subcommand is None:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise UsageError('The app needs a terminal. In a script, use: aicode run "your task"')
        from aicode.app.tui import open_app

        files: list[Path] = context.meta.get("config", [])
        open_app(repository_if_any(), files)


@cache
def _add_commands() -> None:
    from aicode.app.cli import errands, inspecting, models, running, setup, starting, taking

    for module in (starting, running, inspecting, taking, setup, errands):
        for value in vars(module).values():
            if isinstance(value, click.Command):
                aicode.add_command(value)
    aicode.add_command(models.models)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an old locale has no ✓
    try:
        colourless = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        code = aicode(prog_name="aicode", standalone_mode=False, color=False if colourless else None)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        code = 0
    except click.ClickException as error:
        context = error.ctx if isinstance(error, click.UsageError) else None
        code = _fail(f"{error.format_message()} See `{context.command_path if context else 'aicode'} --help`.", 2)
    except (click.Abort, KeyboardInterrupt):
        code = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python complains as it exits
        code = 141
    except AicodeError as error:
        code = _fail(str(error), error.exit_code)
    except OSError as error:
        code = _fail(explain(error), 1)
    sys.exit(code or 0)


def _fail(message: str, code: int) -> int:
    click.echo(f"aicode: {plain(message)}", err=True)
    return code
