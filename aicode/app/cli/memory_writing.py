"""The `memory` commands that add, change and remove."""

import os
import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from aicode.app.cli.common import can_ask, confirm, echo, report
from aicode.app.cli.memory_common import SCOPE, TYPE, Age, echo_data, echo_nodes, memory_command
from aicode.config.files import read_stream
from aicode.context.memory.forgetting import Rules
from aicode.context.memory.memory import Memory
from aicode.context.memory.model import EDGE_TYPES, LONGEST_TEXT, EdgeType, NodeType, Scope
from aicode.errors import UsageError
from aicode.text import counted

_LISTED = 50
scope_option = click.option("--scope", type=SCOPE, default="project", help="Default: this project.")


def _text(words: tuple[str, ...]) -> str:
    return read_stream(sys.stdin.buffer, "The text", 4 * LONGEST_TEXT) if words == ("-",) else " ".join(words)


@memory_command("add")
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("-t", "--type", type=TYPE, default="concept", help="Default: concept.")
@scope_option
@click.option("-f", "--file", "files", multiple=True, type=click.Path(exists=True), help="A file that it is about.")
async def add(
    memory: Memory, words: tuple[str, ...], type: NodeType, scope: Scope, files: tuple[str, ...], as_json: bool
) -> None:
    """Remember something. Agents are told it when a task is related. TEXT may be - for stdin."""
    top = memory.store.root
    paths = [os.path.relpath(Path(file).absolute().parent.resolve() / Path(file).name, top) for file in files]
    node = await memory.add(_text(words), type, scope=scope, files=paths)
    report(as_json, msgspec.to_builtins(node), f"Remembered {node.id}, a {node.scope} {node.type}.")


@memory_command("edit")
@click.argument("name", metavar="ID")
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("-t", "--type", type=TYPE, metavar="TYPE", help="Give it another type.")
async def edit(memory: Memory, name: str, words: tuple[str, ...], type: NodeType | None, as_json: bool) -> None:
    """Change a memory, and keep its earlier version. With no TEXT, confirm it as it is, so that agents are told it."""
    node = await memory.edit(await memory.get(name), _text(words) if words else None, type)
    report(as_json, msgspec.to_builtins(node), f"{'Changed' if words or type else 'Confirmed'} {node.id}.")


@memory_command("link")
@click.argument("source", metavar="ID")
@click.argument("target", metavar="ID")
@click.option("-t", "--type", type=click.Choice(EDGE_TYPES, case_sensitive=False), default="related_to")
@click.option("--remove", is_flag=True, help="Take the edge away.")
async def link(memory: Memory, source: str, target: str, type: EdgeType, remove: bool, as_json: bool) -> None:
    """Draw an edge from one memory to another."""
    first, second = await memory.get(source), await memory.get(target)
    changed = await memory.link(first, type, second, remove=remove)
    verb = ("Removed" if changed else "There is no edge") if remove else "Linked"
    edge = {"source": first.id, "type": type, "target": second.id, "changed": changed}
    report(as_json, edge, f"{verb}: {first.id} {type} {second.id}")


@memory_command("forget")
@click.argument("names", metavar="[ID]...", nargs=-1)
@click.option("--project", "whole", is_flag=True, help="Everything of this project. Global memories stay.")
@click.option("--force", "--yes", is_flag=True, help="With --project, do not ask.")
async def forget(memory: Memory, names: tuple[str, ...], whole: bool, force: bool, as_json: bool) -> None:
    """Remove memories for good, with their versions, from the indexes too."""
    if whole == bool(names):
        raise UsageError("Name the memories to forget, or else give --project.")
    if whole and not memory.store.root:
        raise UsageError("This folder is in no project. Go to the repository whose memory you want forgotten.")
    if whole and not (force or (can_ask() and confirm("Forget all that was learned in this project, for good?"))):
        raise UsageError("Nothing was forgotten. To forget the whole project, add --force.")
    count = await (memory.forget_project() if whole else memory.forget([await memory.get(name) for name in names]))
    report(as_json, {"forgotten": count}, f"Forgot {counted(count, 'node')}.")


@memory_command("prune")
@click.option("--older-than", type=Age(), help="Last changed this long ago: 90d, 6m, 1y.")
@click.option("--unused-for", "--unused", type=Age(), help="Neither changed nor given to an agent for this long.")
@click.option("--duplicates", is_flag=True, help="The same text and type as another, which takes over its edges.")
@click.option("--stale", is_flag=True, help="All of its files are gone.")
@scope_option
@click.option("--dry-run", is_flag=True, help="List them, and remove nothing.")
async def prune(memory: Memory, dry_run: bool, as_json: bool, **given: Any) -> None:
    """Forget the memories that meet any of the rules. With no rule, the duplicates."""
    rules = Rules(**given)
    rules = Rules(duplicates=True, scope=rules.scope) if rules == Rules(scope=rules.scope) else rules
    doomed = await memory.prune(rules, dry_run=dry_run)
    if as_json:
        pruned = [msgspec.to_builtins(each.node) | {"why": each.why} for each in doomed]
        return echo_data({"dry_run": dry_run, "pruned": pruned})
    if shown := doomed if dry_run else doomed[:_LISTED]:
        echo_nodes([each.node for each in shown], "WHY", [each.why for each in shown])
    return echo(f"{'Would forget' if dry_run else 'Forgot'} {counted(len(doomed), 'node')}.")
