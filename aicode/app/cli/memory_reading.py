"""The `memory` commands that look things up."""

from contextlib import suppress
from typing import Any

import click
import msgspec

from aicode.app.cli.common import echo, echo_table, report
from aicode.app.cli.memory_common import (
    SCOPE,
    TYPE,
    Moment,
    ProgressBar,
    echo_data,
    echo_nodes,
    fetch_model,
    fetch_on_first_use,
    memory_command,
    warn,
)
from aicode.context.memory.memory import Memory
from aicode.context.memory.model import Filter, Hit, Mode, day_of
from aicode.context.search.models import NoModel, needs_fetching
from aicode.errors import UsageError
from aicode.text import counted

_EMBEDDING_SECONDS = 3


@memory_command("search", searches=True)
@click.argument("query", nargs=-1)
@click.option("-t", "--type", "types", multiple=True, type=TYPE, metavar="TYPE", help="Only this type.")
@click.option("--scope", type=SCOPE, help="Only this project's memories, or only the global ones.")
@click.option("--since", type=Moment(), help="From this date, or this long ago: 2027-01-31, 30d.")
@click.option("--until", type=Moment(ends_day=True), help="Up to this date.")
@click.option("--keyword", "mode", flag_value="keyword", help="By words only, without loading the model.")
@click.option("--semantic", "mode", flag_value="semantic", help="By meaning only.")
@click.option("-n", "--limit", type=click.IntRange(1, 10**6), default=10, help="At most this many.")
async def search(
    memory: Memory, query: tuple[str, ...], mode: Mode | None, limit: int, as_json: bool, **filters: Any
) -> None:
    """Find memories by words and by meaning. With no QUERY, list the newest."""
    text, only = " ".join(query).strip(), Filter(**filters)
    if not text:
        hits = [Hit(node, (), 0) for node in await memory.newest(only, limit=limit)]
    else:
        if mode != "keyword" and (memory.options.notes or await memory.newest(only, limit=1)):
            fetch_on_first_use(memory.options)
            with suppress(NoModel):  # the search says so
                await memory.embed(_EMBEDDING_SECONDS, ProgressBar())
        found = await memory.search(text, only, mode=mode or "hybrid", limit=limit)
        hits = found.hits
        for notice in found.notices:
            warn(notice)
    if as_json:
        echo_data([msgspec.to_builtins(hit.node) | {"found_by": hit.found_by, "score": hit.score} for hit in hits])
    elif hits:
        echo_nodes([hit.node for hit in hits], "FOUND BY" if text else "FROM", [h.side or h.node.origin for h in hits])
    else:
        echo("Nothing found.")


@memory_command("show")
@click.argument("name", metavar="ID")
async def show(memory: Memory, name: str, as_json: bool) -> None:
    """Print a memory, with its edges and its earlier versions."""
    node = await memory.get(name)
    links, versions = await memory.links(node), await memory.versions(node)
    if as_json:
        return echo_data(msgspec.to_builtins(node) | {"links": links, "versions": versions})
    echo(f"{node.type} {node.id}", bold=True)
    echo(f"{node.text}\n")
    for label, value in node.facts.items():
        echo(f"{label}: {value}", dim=True)
    if links:
        echo()
        edges = [f"{link.type} →" if link.outgoing else f"← {link.type}" for link in links]
        echo_nodes([link.node for link in links], "EDGE", edges)
    for version in reversed(versions):
        echo(f"\nAs it was on {day_of(version.written)}, a {version.type}", bold=True)
        echo(version.text)
    return None


@memory_command("stats")
async def stats(memory: Memory, as_json: bool) -> None:
    """Count the memories by type and over time."""
    found = await memory.stats()
    if as_json:
        return echo_data(found)
    echo(found.summary)
    for heading, counts in (("TYPE", found.by_type), ("EDGE", found.by_edge), ("ADDED", found.over_time(12))):
        if counts:
            echo()
            echo_table([[heading, "COUNT"], *([name, f"{count:,}"] for name, count in counts.items())])
    return None


@memory_command("index", searches=True)
async def index(memory: Memory, as_json: bool) -> None:
    """Fetch the search model if need be, and embed every memory. Runs do this by themselves, bit by bit."""
    if needs_fetching(memory.options.model):
        if not memory.options.download:
            raise UsageError("The config forbids downloads. Allow them, or name a model's folder as `memory.model`.")
        fetch_model(memory.options)
    await memory.embed(progress=ProgressBar())
    count = (await memory.stats()).nodes
    report(
        as_json, {"model": memory.options.model, "nodes": count}, f"{counted(count, 'node')} can be found by meaning."
    )
