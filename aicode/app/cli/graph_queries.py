"""The `graph` commands that ask about one thing."""

from typing import BinaryIO

import click

from aicode.app.cli.common import echo, echo_json
from aicode.app.cli.graph_common import answer, as_data, graph_command, limit_option, place, table
from aicode.context.code.graph import CodeGraph
from aicode.context.code.model import NODE_KINDS, Link, Node
from aicode.errors import UsageError
from aicode.text import counted

_all_option = click.option("-n", "--limit", type=click.IntRange(1, 10**9), help="At most this many. Default: all.")


@graph_command("search")
@click.argument("query", nargs=-1, required=True)
@click.option(
    "-t",
    "--type",
    "kinds",
    multiple=True,
    type=click.Choice(NODE_KINDS, case_sensitive=False),
    help="Only this kind of node.",
)
@limit_option
def search(graph: CodeGraph, query: tuple[str, ...], kinds: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find symbols by name, then by their text."""
    found = graph.search(" ".join(query), kinds=kinds, limit=limit)
    answer(as_json, found, "KIND NAME WHERE", ((node.kind, node.name, place(node)) for node in found), "Nothing found.")


@graph_command("locate")
@click.argument("task", nargs=-1, required=True)
@click.option("--semantic", is_flag=True, help="By meaning too. The first time, this embeds every symbol.")
@limit_option
def locate(graph: CodeGraph, task: tuple[str, ...], semantic: bool, limit: int, as_json: bool) -> None:
    """Rank the files for a task in plain words."""
    if semantic:
        from aicode.app.cli.memory_locating import locate_by_meaning

        return locate_by_meaning(graph, " ".join(task), limit, as_json)
    found = [
        {"file": file, "score": float(f"{score:.4g}")} for file, score in graph.locate(" ".join(task), limit=limit)
    ]
    return answer(as_json, found, "SCORE FILE", ((each["score"], each["file"]) for each in found), "Nothing found.")


@graph_command("explain")
@click.argument("name")
@limit_option
def explain(graph: CodeGraph, name: str, limit: int, as_json: bool) -> None:
    """Describe a symbol or a file, with its edges and its rationale."""
    node = graph.find(name)
    sides = {side: graph.links(node, outgoing=side == "outgoing", limit=limit) for side in ("incoming", "outgoing")}
    rationale = [link.node for link in graph.links(node, outgoing=True, node_kinds=["rationale"]).links]
    if as_json:
        totals = {f"{side}_total": page.total for side, page in sides.items()}
        edges = {side: page.links for side, page in sides.items()}
        return echo_json(as_data(node) | as_data(edges | {"rationale": rationale}) | totals)
    echo(f"{node.kind} {node.name}", bold=True)
    echo(f"{place(node)}-{node.end_line}" + f", complexity {node.complexity}" * bool(node.complexity))
    for text in filter(None, [node.doc, *(f"line {each.line}: {each.doc}" for each in rationale)]):
        echo(text)
    for side, page in sides.items():
        echo(f"\n{page.total:,} {side}" + f", the first {limit}" * (page.total > limit), bold=True)
        table("EDGE NAME WHERE", ((link.kind, link.node.name, place(link.node)) for link in page.links))
    return None


@graph_command("callers")
@click.argument("name")
@_all_option
def callers(graph: CodeGraph, name: str, limit: int | None, as_json: bool) -> None:
    """List what calls a symbol, with the line of the first call."""
    links = graph.links(graph.find(name), outgoing=False, kinds=["calls"], limit=limit or -1).links
    rows = ((link.node.name, f"{link.node.file}:{link.line}") for link in links)
    answer(as_json, links, "CALLER WHERE", rows, "No known callers. `aicode graph explain` shows other uses.")


@graph_command("callees")
@click.argument("name")
@_all_option
def callees(graph: CodeGraph, name: str, limit: int | None, as_json: bool) -> None:
    """List what a symbol calls."""
    links = graph.links(graph.find(name), outgoing=True, kinds=["calls"], limit=limit or -1).links
    answer(as_json, links, "CALLEE WHERE", ((link.node.name, place(link.node)) for link in links), "No known calls.")


@graph_command("path")
@click.argument("start")
@click.argument("end")
def path(graph: CodeGraph, start: str, end: str, as_json: bool) -> int:
    """Show how two symbols are connected. Exits 1 if they are not."""
    first = graph.find(start)
    steps = graph.path(first, graph.find(end))
    chain: list[Node | Link] = [] if steps is None else [first, *steps]
    answer(as_json, chain, "EDGE NAME WHERE", map(_step, chain), "They are not connected.")
    return int(steps is None)


def _step(step: Node | Link) -> tuple[str, str, str]:
    if isinstance(step, Node):
        return "", step.name, place(step)
    return f"{step.kind} →" if step.outgoing else f"← {step.kind}", step.node.name, place(step.node)


@graph_command("impact")
@click.argument("name", required=False)
@click.option("--since", metavar="REVISION", help="The changes since this commit. Default, with no NAME: HEAD.")
@click.option("--diff", "patch", type=click.File("rb"), help="The changes of an applied patch; - for stdin.")
@click.option("--depth", type=click.IntRange(1), help="Follow at most this many edges.")
@limit_option
def impact(
    graph: CodeGraph,
    name: str | None,
    since: str | None,
    patch: BinaryIO | None,
    depth: int | None,
    limit: int,
    as_json: bool,
) -> None:
    """Show what depends on a symbol, a file or a diff, and which tests reach it. JSON lists all of them."""
    from aicode.context.code.query.history import changed_lines, changes_since

    if sum(map(bool, (name, since, patch))) > 1:
        raise UsageError("Give only one of NAME, --since and --diff.")
    if name:
        found = graph.impact(graph.find(name), depth=depth)
    else:
        lines = (
            changed_lines(patch.read().decode(errors="replace"))
            if patch
            else changes_since(graph.root, since or "HEAD")
        )
        found = graph.impact(lines, depth=depth)
    if as_json:
        dependents = [as_data(node) | {"distance": distance} for node, distance in found.dependents]
        return echo_json({"changed": as_data(found.changed), "dependents": dependents, "tests": as_data(found.tests)})
    sections = {
        "changed symbol": found.changed,
        "dependent": [node for node, _ in found.dependents],
        "test": found.tests,
    }
    for noun, nodes in sections.items():
        echo(counted(len(nodes), noun) + f", the first {limit}" * (len(nodes) > limit), bold=True)
        table("NAME WHERE", ((node.name, place(node)) for node in nodes[:limit]))
    return None
