"""`aicode graph`, and the commands that build and export the graph."""

import atexit
import gc
import time
from pathlib import Path

import click

from aicode.app.cli import graph_overview, graph_queries
from aicode.app.cli.common import echo, echo_json, report
from aicode.app.cli.graph_common import ProgressLine, as_data, folder_argument, graph_command, table
from aicode.context import exports
from aicode.context.code.graph import CodeGraph
from aicode.errors import UsageError
from aicode.text import counted, duration


@click.group("graph")
@click.option("-v", "--verbose", is_flag=True, help="Say what each scan does.")
@click.pass_context
def cli(context: click.Context, verbose: bool) -> None:
    """Ask about the code: who calls what, what a change affects, where a task belongs.

    Every command brings the graph up to date first. A NAME is `run`, `Flask.run`, `app.py` or `app.py::Flask.run`.
    """
    context.meta["verbose"] = verbose
    atexit.register(gc.freeze)  # spares a last garbage collection, which is a tenth of a query's time


@graph_command("scan", refresh=False)
@folder_argument
@click.option("--workers", type=click.IntRange(1, 64), help="Processes that read files. Default: one for each core.")
@click.option(
    "--max-files", type=click.IntRange(1), help="Read at most this many new files now, and the rest next time."
)
@click.option("--update", is_flag=True, expose_value=False, help="Changes nothing: every scan is incremental.")
@click.option("--report/--no-report", "with_report", help="Also write the report, beside the stored graph.")
@click.option("--html/--no-html", "with_html", help="Also write the HTML page, beside the stored graph.")
def scan(
    graph: CodeGraph, workers: int | None, max_files: int | None, with_report: bool, with_html: bool, as_json: bool
) -> None:
    """Build the graph, or bring it up to date."""
    started = time.monotonic()
    done = graph.refresh(ProgressLine(), workers=workers, most_files=max_files)
    skipped, written = len(graph.skipped()), []
    if with_report:
        from aicode.context.code.report import report as summary

        written.append(Path(f"{graph.store}.md"))
        written[-1].write_text(summary(graph), "utf-8")
    if with_html:
        written.append(Path(f"{graph.store}.html"))
        exports.write(graph.whole(), "html", written[-1])
    took = duration(time.monotonic() - started)
    lines = [f"{counted(done.files, 'file')}: {done.read:,} read, {done.removed:,} removed, in {took}."]
    lines += [f"{skipped:,} skipped or read in part. List them: aicode graph stats --skipped"] * bool(skipped)
    value = as_data(done) | {"skipped": skipped, "written": list(map(str, written))}
    report(as_json, value, "\n".join([*lines, *(f"Wrote {file}" for file in written)]))


@graph_command("watch", refresh=False)
@folder_argument
@click.option("--interval", type=click.FloatRange(0.01, 3600), default=1.0, help="Seconds between looks.")
def watch(graph: CodeGraph, interval: float, as_json: bool) -> None:
    """Keep the graph up to date until Ctrl-C, so that no query waits for a scan."""
    scans = [graph.refresh(ProgressLine())]
    try:
        echo(f"Watching {counted(scans[0].files, 'file')}.", err=as_json)
        while True:
            time.sleep(interval)
            done = graph.refresh(ProgressLine())
            if done.read or done.removed:
                scans.append(done)
                echo(f"{time.strftime('%X')}  {done.read:,} read, {done.removed:,} removed", err=as_json)
    finally:
        if as_json:
            echo_json(as_data(scans))


@graph_command("export")
@click.argument("format_name", metavar="FORMAT", type=click.Choice(exports.FORMATS))
@folder_argument
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="The file, or the vault's folder. Default: stdout."
)
def export(graph: CodeGraph, format_name: str, output: Path | None, as_json: bool) -> None:
    """Write the graph as json, dot, graphml, markdown, html or an obsidian vault."""
    if format_name == "obsidian" and not output:
        raise UsageError("A vault is a folder. Name it: aicode graph export obsidian -o FOLDER")
    whole = graph.whole()
    if output:
        exports.write(whole, format_name, output)
        report(
            as_json, {"output": str(output), "nodes": len(whole.nodes), "edges": len(whole.edges)}, f"Wrote {output}"
        )
    elif as_json and format_name != "json":
        echo_json({"format": format_name, "text": exports.render(whole, format_name)})
    else:
        click.echo(exports.render(whole, format_name).encode(), nl=False)


@graph_command("snapshot")
@click.argument("name", required=False)
@click.option("--list", "only_list", is_flag=True, help="List the snapshots instead, oldest first.")
def snapshot(graph: CodeGraph, name: str | None, only_list: bool, as_json: bool) -> None:
    """Keep the graph as it is now, to compare with later."""
    from aicode.context.code.query.snapshots import Snapshots

    snapshots = Snapshots(graph.root)
    if only_list:
        return report(as_json, snapshots.names(), "\n".join(snapshots.names()) or "None.")
    name = name or time.strftime("%Y-%m-%dT%H.%M.%S")
    snapshots.save(name, graph.whole())
    return report(as_json, {"name": name}, f"Saved '{name}'. Compare with it: aicode graph diff {name}")


@graph_command("diff")
@click.argument("old", required=False)
@click.argument("new", required=False)
def diff(graph: CodeGraph, old: str | None, new: str | None, as_json: bool) -> None:
    """Compare a snapshot, by default the latest, with another or with the present."""
    from aicode.context.code.query.snapshots import Snapshots

    found = Snapshots(graph.root).compare(old, new or graph.whole())
    if as_json:
        return echo_json(as_data(found))
    rows = [("+", "node", key) for key in found.added_nodes] + [("-", "node", key) for key in found.removed_nodes]
    for sign, edges in (("+", found.added_edges), ("-", found.removed_edges)):
        rows += [(sign, kind, f"{source} → {target}") for source, target, kind in edges if kind != "contains"]
    rows += [("~", "complexity", f"{key}: {before} → {after}") for key, before, after in found.complexity]
    return table("± WHAT WHERE", rows, "No difference.")


for value in [*vars().values(), *vars(graph_queries).values(), *vars(graph_overview).values()]:
    if isinstance(value, click.Command) and value is not cli:
        cli.add_command(value)
