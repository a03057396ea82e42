"""`aicode analyze`: a command for each analyser in the registry."""

import functools
import os
from collections import Counter
from pathlib import Path
from typing import Any

import click

from aicode.app.cli.common import config_option, echo, echo_json, echo_table, json_option
from aicode.context.analysis.project import Project
from aicode.context.analysis.registry import ANALYSERS, Analyser, Parameter, analyser_named
from aicode.context.analysis.report import SEVERITIES, Report, Severity
from aicode.text import counted, visible

_COLOURS = {"high": "red", "medium": "yellow"}
_SHOWN = 50


class _Analysers(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(ANALYSERS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return _command(analyser_named(cmd_name))


@click.group("analyze", cls=_Analysers, invoke_without_command=True, subcommand_metavar="[NAME] [ARGS]...")
@config_option
@json_option
@click.pass_context
def cli(context: click.Context, as_json: bool) -> None:
    """Analyse the code, its security, its tests or its deployment.

    With no name, this lists the analysers. One exits 1 for a grave finding, or else 3 if it could not look.
    """
    context.meta["json"] = as_json
    if context.invoked_subcommand:
        return
    rows = [(each, each.description.partition("\n")[0]) for each in ANALYSERS.values()]
    if as_json:
        keys = ("name", "group", "read_only", "network")
        echo_json([{key: getattr(each, key) for key in keys} | {"summary": summary} for each, summary in rows])
    else:
        echo_table([["NAME", "GROUP", "WHAT"], *([each.name, each.group, summary] for each, summary in rows)])


def _command(analyser: Analyser) -> click.Command:
    parameters = [
        *map(_parameter, analyser.parameters),
        click.Option(
            ["-n", "--limit"], type=click.IntRange(1), help=f"Show this many. Default: {_SHOWN}; all in JSON."
        ),
        click.Option(
            ["--fail-on"],
            type=click.Choice(SEVERITIES),
            default="medium",
            show_default=True,
            help="Exit 1 from this up.",
        ),
    ]
    arguments = [f"{each.name.upper()}: {each.help}" for each in analyser.parameters if _is_argument(each)]
    text = "\n\n".join([analyser.description, *arguments])
    command = click.Command(analyser.name, params=parameters, callback=functools.partial(_run, analyser), help=text)
    return config_option(json_option(command))


def _is_argument(parameter: Parameter) -> bool:
    return parameter.name == "path" or parameter.default is None


def _parameter(each: Parameter) -> click.Parameter:
    if _is_argument(each):
        return click.Argument([each.name], type=each.type, required=each.default is None)
    name, kind = "--" + each.name.replace("_", "-"), click.IntRange(0) if each.type is int else each.type
    shown = bool(each.default)
    return click.Option(
        [name], type=kind, is_flag=kind is bool, default=each.default, show_default=shown, help=each.help
    )


def _run(analyser: Analyser, as_json: bool, limit: int | None, fail_on: Severity, **given: Any) -> int:
    from aicode.context.code.graph import project_root

    root = project_root(Path.cwd())
    if given.get("path"):  # a shell completes paths from here, and analysers take them from the root
        given["path"] = os.path.relpath(Path(given["path"]).resolve(), root)
    with Project(root) as project:
        report = analyser.run(project, **{name: value for name, value in given.items() if value is not None})
    if as_json or click.get_current_context().meta["json"]:
        echo_json(report.as_data(limit))
    else:
        _show(report, limit or _SHOWN)
    return 1 if report.reaches(fail_on) else 3 if report.status in ("incomplete", "not-looked") else 0


def _show(report: Report, limit: int) -> None:
    for name, value in report.facts.items():
        _show_fact(name.replace("_", " ").capitalize(), value, limit)
    if report.facts and report.findings:
        echo()
    for each in report.findings[:limit]:
        place = click.style(each.file + f":{each.line}" * bool(each.line), bold=True)
        severity = click.style(each.severity.ljust(6), fg=_COLOURS.get(each.severity))
        click.echo(f"{severity} {place} {each.message} {click.style(f'[{each.rule}]', dim=True)}")
    for what, why in list(report.not_looked_at.items())[:limit]:
        echo(f"Could not look at {'the project' if what == '.' else what}: {why}", fg="yellow")
    echo(_summary(report, limit), err=True)


def _show_fact(name: str, value: Any, limit: int) -> None:
    if isinstance(value, dict | list):
        lines = [f"{key}: {each}" for key, each in value.items()] if isinstance(value, dict) else value
        lines = lines[:limit] + [f"… and {len(lines) - limit:,} more"] * (len(lines) > limit)
        if lines:
            echo("\n  ".join([f"{name}:", *map(visible, lines)]))
    else:
        echo(f"{name}:{chr(10) if chr(10) in str(value) else ' '}{value}")


def _summary(report: Report, limit: int) -> str:
    if report.status == "not-looked":
        return f"Nothing was looked at. {report.absent}".strip()
    counts = ", ".join(f"{n:,} {name}" for name, n in Counter(each.severity for each in report.findings).items())
    found = f"{counted(len(report.findings), 'finding')} ({counts})" if counts else "No findings"
    missed = f"; {len(report.not_looked_at):,} could not be looked at" * bool(report.not_looked_at)
    more = f" The first {limit} are shown: see -n." * (max(len(report.findings), len(report.not_looked_at)) > limit)
    return f"{found} in {counted(len(report.looked_at), 'file')}{missed}.{more}"
