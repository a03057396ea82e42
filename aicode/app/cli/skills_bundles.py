"""The `skills` commands about bundles and their MCP servers."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

import click
from msgspec import to_builtins

from aicode.app.cli import common
from aicode.app.cli.common import command, echo, echo_json, echo_table
from aicode.context.library import bundles, servers
from aicode.errors import UsageError, suggest
from aicode.text import counted, listed, one_line, visible

if TYPE_CHECKING:
    from aicode.engines.runs.journal import Journal


@command("add")
@click.argument("url", metavar="GIT_URL")
@click.option("--ref", metavar="REF", help="A branch, tag or commit. Default: the default branch.")
@click.option("--name", metavar="NAME", help="What to call the bundle. Default: the repository's name.")
async def add(journal: Journal, url: str, ref: str | None, name: str | None, as_json: bool) -> None:
    """Install a bundle, pinned to its commit. Nothing in it is run. Add it again to update it."""
    from aicode.context.library import installing
    from aicode.context.library.library import load
    from aicode.engines.control.planning import load_project

    project, _ = await load_project(journal, common.repository_if_any(), common.config_files())
    before, required = load().entries, project.config.skills.require_signature
    bundle, verdict, own = installing.add(url, ref=ref, name=name, require_signature=required)
    off = [server for server in servers.declared(bundle, own.problems) if server.name not in bundle.approved]
    lines = [f"Installed {bundle.name} at {bundle.commit[:12]}, {verdict}: {listed([*own.entries], 10)}."]
    now = load().entries
    for entry in own.entries.values():
        if now[entry.name].source != entry.source:
            lines.append(f"Its {entry.name} is hidden by another ({now[entry.name].source}).")
        elif before.get(entry.name, entry).source != entry.source:
            lines.append(f"Its {entry.name} takes the place of another ({before[entry.name].source}).")
    if off:
        names = listed([server.name for server in off])
        lines.append(f"Off until `aicode skills approve {bundle.name}`: {counted(len(off), 'MCP server')} ({names}).")
    for problem in own.problems:
        echo(problem, err=True)
    common.report(as_json, _as_data(bundle) | {"entries": [*own.entries]}, "\n".join(lines))


@command("remove")
@click.argument("name", metavar="BUNDLE")
async def remove(_: Journal, name: str, as_json: bool) -> None:
    """Remove a bundle, and the approval of its servers."""
    from aicode.context.library import installing

    installing.remove(name)
    common.report(as_json, {"removed": name}, f"Removed {name}.")


@command("bundles")
async def _bundles(_: Journal, as_json: bool) -> None:
    """List the bundles, with their commits and MCP servers."""
    problems: list[str] = []
    found = bundles.usable(problems, require_signature=False)
    for problem in problems:
        echo(problem, err=True)
    if as_json or not found:
        return common.report(as_json, list(map(_as_data, found)), "No bundle is installed. See `aicode skills add`.")
    rows = [["BUNDLE", "COMMIT", "SIGNATURE", "MCP SERVERS", "FROM"]]
    for bundle in found:
        on = servers.approved(bundle)
        states = [f"{each.name} ({'approved' if each.name in on else 'off'})" for each in servers.declared(bundle, [])]
        rows.append([bundle.name, bundle.commit[:12], bundle.verify().state, listed(states), one_line(bundle.url, 200)])
    return echo_table(rows)


@command("verify")
@click.argument("names", metavar="[BUNDLE]...", nargs=-1)
async def verify(_: Journal, names: tuple[str, ...], as_json: bool) -> int:
    """Check that bundles are unchanged, and signed by a key that you trust. Exits 1 if one is not."""
    from aicode.engines.reports.lines import Line

    verdicts = {name: bundles.get(name).verify() for name in names or bundles.names()}
    if as_json:
        echo_json([{"name": name, **to_builtins(verdict)} for name, verdict in verdicts.items()])
    elif not verdicts:
        echo("No bundle is installed.")
    for name, verdict in () if as_json else verdicts.items():
        common.echo_line(Line(tone="good" if verdict.state == "signed" else "bad", text=f"{name} is {verdict}."))
    return int(any(verdict.state != "signed" for verdict in verdicts.values()))


@command("approve")
@click.argument("name", metavar="BUNDLE")
@click.argument("chosen", metavar="[SERVER]...", nargs=-1)
@click.option("--yes", is_flag=True, help="Do not ask.")
@click.option("--revoke", is_flag=True, help="Turn them off again.")
async def approve(_: Journal, name: str, chosen: tuple[str, ...], yes: bool, revoke: bool, as_json: bool) -> None:
    """Allow a bundle's MCP servers to be started, until the bundle changes."""
    bundle, problems = bundles.get(name), list[str]()
    declared = {server.name: server for server in servers.declared(bundle, problems)}
    if not declared:
        raise UsageError(" ".join([f"The bundle {name} declares no MCP server.", *problems]))
    if unknown := [each for each in chosen if each not in declared]:
        raise UsageError(f"{name} has no server named '{one_line(unknown[0])}'. {suggest(unknown[0], declared)}")
    names, on = set(chosen or declared), set(servers.approved(bundle))
    if not revoke:
        for each in sorted(names):
            echo(_described(declared[each]), err=True)
        if not yes and not common.can_ask():
            raise UsageError("Nothing was approved. If the above is fine, add --yes.")
        if not yes and not common.confirm("Allow this, with your rights?"):
            raise UsageError("Nothing was approved.")
    on = on - names if revoke else on | names
    servers.set_approved(bundle, on)
    common.report(as_json, {"approved": sorted(on)}, f"Approved in {name}: {', '.join(sorted(on)) or 'nothing'}.")


def _described(server: servers.Server) -> str:
    lines = [f"runs {shlex.join([server.command, *server.args])}", f"in {server.cwd}"] if server.command else []
    lines += [f"connects to {server.url}"] * bool(server.url)
    lines += [f"with {key}={value}" for key, value in [*server.env.items(), *server.headers.items()]]
    return "\n  ".join([f"{server.name}:", *(visible(line).replace("\n", "\\n") for line in lines)])


def _as_data(bundle: bundles.Bundle) -> dict[str, object]:
    on, verdict = servers.approved(bundle), bundle.verify()
    declared = [to_builtins(server) | {"approved": server.name in on} for server in servers.declared(bundle, [])]
    place = {"name": bundle.name, "url": bundle.url, "commit": bundle.commit, "path": str(bundle.folder)}
    return {**place, **to_builtins(verdict), "servers": declared}


COMMANDS = [add, remove, _bundles, verify, approve]
