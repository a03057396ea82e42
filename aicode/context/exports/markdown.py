"""One Markdown page: a section for each group, and an item for each node."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from aicode.context.exports.shape import Graph
from aicode.text import visible

_MARKUP = re.compile(r"[\\`*\[\]<>&|#~$%=^!{}]|(?<![^\W_])_|_(?![^\W_])|^[-+]|(?<=\d)[.)](?= )|:(?=//)")


def literal(text: object) -> str:
    """On one line, and with nothing that Markdown, Obsidian or HTML would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(visible(str(text)).split()))


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [heading, ["---"] * len(heading), *([literal(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def as_markdown(graph: Graph) -> str:
    leaving = graph.leaving()
    lines = [f"# {literal(graph.title)}"]
    for group, nodes in groupby(sorted(graph.nodes, key=lambda node: node.group), key=lambda node: node.group):
        lines += ["", f"## {literal(group)}", ""]
        for node in nodes:
            doc = f": {literal(node.details['doc'])}" if "doc" in node.details else ""
            lines.append(f"- {literal(node.name)} ({literal(node.kind)}){doc}")
            lines += [f"  - {literal(edge.kind)} {literal(edge.target)}" for edge in leaving[node.id]]
    return "\n".join(lines) + "\n"
