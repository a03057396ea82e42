"""One HTML file that needs no network. It draws only the neighbourhood in view, so any size of graph stays usable."""

import json
from importlib.resources import files

from aicode.context.exports.shape import Graph


def as_html(graph: Graph) -> str:
    index = {node.id: number for number, node in enumerate(graph.nodes)}
    kinds = {kind: number for number, kind in enumerate(sorted({edge.kind for edge in graph.edges}))}
    groups = {group: number for number, group in enumerate(dict.fromkeys(node.group for node in graph.nodes))}
    data = {
        "title": graph.title,
        "colours": graph.colours(),
        "groups": list(groups),
        "edgeKinds": list(kinds),
        "nodes": [
            [
                node.kind,
                node.name,
                groups[node.group],
                {key: value for key, value in node.details.items() if value != node.group},
            ]
            for node in graph.nodes
        ],
        "edges": [
            number for source, target, kind in graph.edges for number in (index[source], index[target], kinds[kind])
        ],
    }
    page, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.html", "page.js"))
    payload = json.dumps(data, separators=(",", ":")).replace("<", r"\u003c")
    return page.replace("{{script}}", script).replace("{{data}}", payload)
