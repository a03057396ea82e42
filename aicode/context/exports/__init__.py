"""Writes a graph for other tools. Whatever its names hold stays text in every format."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aicode.context.exports.shape import Graph

_RENDERERS = {
    "json": "formats.as_json",
    "dot": "formats.as_dot",
    "graphml": "formats.as_graphml",
    "markdown": "markdown.as_markdown",
    "html": "page.as_html",
}
FORMATS = (*_RENDERERS, "obsidian")


def render(graph: "Graph", format_name: str) -> str:
    """For the formats that are one file: all but `obsidian`."""
    module, function = _RENDERERS[format_name].split(".")
    text: str = getattr(import_module(f"{__name__}.{module}"), function)(graph)
    return text


def write(graph: "Graph", format_name: str, to: Path) -> None:
    if format_name == "obsidian":
        from aicode.context.exports.obsidian import write_vault

        write_vault(graph, to)
    else:
        to.write_text(render(graph, format_name), "utf-8")
