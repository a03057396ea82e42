"""JSON, DOT and GraphML."""

import json
from xml.sax.saxutils import escape, quoteattr

from aicode.context.exports.shape import Graph, Vertex
from aicode.text import visible

_NOT_XML = dict.fromkeys((0xFFFE, 0xFFFF), "\ufffd")


def as_json(graph: Graph) -> str:
    nodes = [{"id": node.id, **_attributes(node)} for node in graph.nodes]
    return json.dumps({"nodes": nodes, "edges": [edge._asdict() for edge in graph.edges]}) + "\n"


def as_dot(graph: Graph) -> str:
    colours = graph.colours()
    lines = [f"digraph {_quoted(graph.title)} {{", "  rankdir=LR; node [shape=box];"]
    for node in graph.nodes:
        label = _quoted(node.name.replace("&", "&amp;"))  # Graphviz reads entities in labels
        lines.append(f'  {_quoted(node.id)} [label={label}, kind={_quoted(node.kind)}, color="{colours[node.kind]}"];')
    lines += [
        f"  {_quoted(source)} -> {_quoted(target)} [label={_quoted(kind)}];" for source, target, kind in graph.edges
    ]
    return "\n".join([*lines, "}\n"])


def as_graphml(graph: Graph) -> str:
    types = {key: type(value) for node in graph.nodes for key, value in _attributes(node).items()}
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">']
    for key, kind in types.items():
        name = quoteattr(key)
        lines.append(f'<key id={name} for="node" attr.name={name} attr.type="{"long" if kind is int else "string"}"/>')
    lines += ['<key id="edge-kind" for="edge" attr.name="kind" attr.type="string"/>', '<graph edgedefault="directed">']
    for node in graph.nodes:
        data = "".join(
            f"<data key={quoteattr(key)}>{escape(str(value))}</data>" for key, value in _attributes(node).items()
        )
        lines.append(f"<node id={quoteattr(node.id)}>{data}</node>")
    for source, target, edge_kind in graph.edges:
        data = f'<data key="edge-kind">{escape(edge_kind)}</data>'
        lines.append(f"<edge source={quoteattr(source)} target={quoteattr(target)}>{data}</edge>")
    return visible("\n".join([*lines, "</graph>", "</graphml>\n"])).translate(_NOT_XML)


def _attributes(node: Vertex) -> dict[str, str | int]:
    return {"kind": node.kind, "name": node.name, **node.details}


def _quoted(text: str) -> str:
    return '"' + visible(text).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
