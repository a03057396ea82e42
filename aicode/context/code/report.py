"""A one-page summary of a project, in Markdown."""

from collections.abc import Sequence

from aicode.context.code.graph import CodeGraph
from aicode.context.exports.markdown import literal, table

_ROWS = 15


def report(graph: CodeGraph) -> str:
    stats = graph.stats()
    sections: dict[str, tuple[list[str], Sequence[Sequence[object]]]] = {
        "Languages": (["Language", "Files"], list(stats.languages.items())),
        "Frameworks": (["Framework", "Files"], list(stats.frameworks.items())),
        "Nodes": (["Kind", "Count"], list(stats.nodes.items())),
        "Edges": (["Kind", "Count"], list(stats.edges.items())),
        "God nodes": (
            ["Symbol", "In", "Out"],
            [(each.node.id, each.incoming, each.outgoing) for each in graph.god_nodes(_ROWS)],
        ),
        "Hotspots": (
            ["Symbol", "Complexity", "Commits"],
            [(each.node.id, each.node.complexity, each.commits) for each in graph.hotspots(_ROWS)],
        ),
        "Communities": (["Name", "Symbols"], [(each.name, len(each.members)) for each in graph.communities()[:_ROWS]]),
        "Rationale": (
            ["Comment", "Where"],
            [(node.doc, f"{node.file}:{node.line}") for node in graph.search(":", kinds=["rationale"], limit=_ROWS)],
        ),
    }
    parts = [
        f"# {literal(graph.root.name)}",
        f"{stats.files:,} files, {stats.lines:,} lines; {len(stats.skipped):,} skipped or read in part.",
    ]
    parts += [f"## {title}\n\n{table(heading, rows)}" for title, (heading, rows) in sections.items() if rows]
    return "\n\n".join(parts) + "\n"
