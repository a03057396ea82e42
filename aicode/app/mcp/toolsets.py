"""The groups of tools. Only those that are asked for are loaded."""

from collections.abc import Iterable
from importlib import import_module

from aicode.context.tools.tool import Tool
from aicode.errors import UsageError, suggest
from aicode.text import one_line

_MODULES = {
    "runs": ["aicode.app.mcp.starting", "aicode.app.mcp.following", "aicode.app.mcp.setup", "aicode.app.mcp.team"],
    "graph": ["aicode.context.tools.graph"],
    "memory": ["aicode.context.tools.memory"],
    "research": ["aicode.app.mcp.research"],
}
TOOLSETS = ("runs", "graph", "memory", "code", "security", "testing", "devops", "research")


def chosen(lists: Iterable[str]) -> list[str]:
    """From names with commas between them. None means all."""
    names = [name for text in lists for name in text.lower().replace(",", " ").split()]
    if unknown := next((name for name in names if name not in (*TOOLSETS, "all")), None):
        raise UsageError(f"There is no toolset '{one_line(unknown)}'. {suggest(unknown, TOOLSETS)}")
    return [name for name in TOOLSETS if name in names or "all" in names or not names]


def tools_of(toolset: str) -> list[Tool]:
    if toolset in _MODULES:
        return [tool for module in _MODULES[toolset] for tool in import_module(module).TOOLS]
    from aicode.app.mcp.analysers import tools_in

    return tools_in(toolset)
