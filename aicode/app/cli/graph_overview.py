"""The `graph` commands that describe the whole project."""

from pathlib import Path

import click

from aicode.app.cli import common
from aicode.app.cli.graph_common import answer, folder_argument, graph_command, limit_option, place
from aicode.context.code.graph import CodeGraph


@graph_command("stats")
@folder_argument
@click.option("--skipped", is_flag=True, help="List what was skipped or read in part, and why.")
def stats(graph: CodeGraph, skipped: bool, as_json: bool) -> None:
    """Count files, languages, frameworks, nodes and edges."""
    if skipped:
        return answer(as_json, graph.skipped(), "PATH REASON", graph.skipped().items())
    found = graph.stats()
    rows = [("total", "files", found.files), ("total", "lines", found.lines), ("total", "skipped", len(found.skipped))]
    groups = {"language": found.languages, "framework": found.frameworks, "node": found.nodes, "edge": found.edges}
    rows += [(group, name, count) for group, counts in groups.items() for name, count in counts.items()]
    return answer(as_json, found, "WHAT NAME COUNT", rows)


@graph_command("hotspots")
@folder_argument
@limit_option
def hotspots(graph: CodeGraph, limit: int, as_json: bool) -> None:
    """Rank functions by complexity times the commits to their file."""
    found = graph.hotspots(limit)
    rows = ((each.score, each.node.complexity, each.commits, each.node.name, place(each.node)) for each in found)
    answer(as_json, found, "SCORE COMPLEXITY COMMITS NAME WHERE", rows)


@graph_command("god-nodes")
@folder_argument
@limit_option
def god_nodes(graph: CodeGraph, limit: int, as_json: bool) -> None:
    """Rank symbols by how many others they use and are used by."""
    found = graph.god_nodes(limit)
    answer(
        as_json,
        found,
        "IN OUT NAME WHERE",
        ((each.incoming, each.outgoing, each.node.name, place(each.node)) for each in found),
    )


@graph_command("communities")
@folder_argument
@limit_option
def communities(graph: CodeGraph, limit: int, as_json: bool) -> None:
    """Group the symbols that work together."""
    found = graph.communities()[:limit]
    answer(as_json, found, "SYMBOLS NAME", ((len(each.members), each.name) for each in found))


@graph_command("report")
@folder_argument
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write it there.")
def report(graph: CodeGraph, output: Path | None, as_json: bool) -> None:
    """Sum the project up in Markdown."""
    from aicode.context.code.report import report as summary

    text = summary(graph)
    if output:
        output.write_text(text, "utf-8")
    common.report(as_json, {"markdown": text}, f"Wrote {output}" if output else text.rstrip())
