"""The `memory` commands that read and write files."""

import os
from pathlib import Path
from typing import BinaryIO

import click
import msgspec

from aicode.app.cli.common import echo, echo_json, report
from aicode.app.cli.memory_common import SCOPE, echo_data, memory_command, warn
from aicode.app.cli.memory_writing import scope_option
from aicode.config.files import read_stream
from aicode.context import exports
from aicode.context.memory.memory import Memory
from aicode.context.memory.model import Scope
from aicode.errors import UsageError
from aicode.text import counted, listed

_LARGEST_IMPORT = 500_000_000


@memory_command("export")
@click.argument("format_name", metavar="[FORMAT]", type=click.Choice(exports.FORMATS, False), default="json")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A file, or a vault's folder. Default: stdout.")
@click.option("--scope", type=SCOPE, help="Only this project's memories, or only the global ones.")
async def export(memory: Memory, format_name: str, output: Path | None, scope: Scope | None, as_json: bool) -> None:
    """Write the memory as json, which `import` reads back, or as dot, graphml, markdown, html or obsidian."""
    from aicode.context.memory.transfer import archive, as_graph

    if format_name == "obsidian" and not output:
        raise UsageError("A vault is a folder. Name it: aicode memory export obsidian -o FOLDER")
    whole = await archive(memory.store, scope)
    if format_name == "json":
        data = msgspec.json.format(msgspec.json.encode(whole)) + b"\n"
    elif format_name != "obsidian":
        data = exports.render(as_graph(whole), format_name).encode()
    if not output:
        if as_json and format_name != "json":
            return echo_json({"format": format_name, "text": data.decode()})
        return click.echo(data, nl=False)
    if format_name == "obsidian":
        exports.write(as_graph(whole), format_name, output)
    else:
        with open(output, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(data)
    counts = {"output": str(output), "nodes": len(whole.nodes), "edges": len(whole.edges)}
    return report(as_json, counts, f"Wrote {output}")


@memory_command("import")
@click.argument("file", type=click.File("rb"))
async def import_(memory: Memory, file: BinaryIO, as_json: bool) -> None:
    """Add the memories of an export to this project. FILE may be - for stdin."""
    from aicode.context.memory.transfer import parse, restore

    name = getattr(file, "name", "The input")
    given = parse(read_stream(file, name, _LARGEST_IMPORT), name)
    done = await restore(memory.store, given)
    if shared := sum(node.scope == "global" for node in given.nodes):
        warn(f"All your projects now see its {counted(shared, 'global node')}: aicode memory search --scope global")
    known = f" {done.known:,} were here already." * bool(done.known)
    text = f"Imported {counted(done.nodes, 'node')} and {counted(done.edges, 'edge')}.{known}"
    report(as_json, msgspec.to_builtins(done), text)


@memory_command("ingest")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-o", "--output", type=click.Path(file_okay=False, path_type=Path), help="Default: DIR-wiki, beside DIR.")
@scope_option
async def ingest(memory: Memory, folder: Path, output: Path | None, scope: Scope, as_json: bool) -> None:
    """Turn a folder of raw notes into linked wiki notes, and into memories. Again, it takes only what changed."""
    from aicode.context.memory.ingest import ingest

    folder = folder.resolve()
    done = await ingest(memory.store, folder, (output or Path(f"{folder}-wiki")).resolve(), scope)
    for problem in done.skipped:
        warn(f"Left out: {problem}")
    if as_json:
        return echo_data(done)
    echo(f"{counted(done.notes, 'note')} and {counted(done.concepts, 'concept')} are in {done.wiki}")
    echo(f"Pages: {len(done.written):,} written, {len(done.removed):,} removed.")
    echo(f"Memories: {done.memories_added:,} added, {done.memories_removed:,} removed.")
    if done.kept:
        echo(f"Left as you edited them: {listed(done.kept)}. Delete one to have it written afresh.")
    return None
