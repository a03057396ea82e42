"""The tools of the code graph."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from msgspec import Struct

from aicode.context.code.model import NODE_KINDS, Link, Node
from aicode.context.tools.paging import Limit, Offset, next_offset, page
from aicode.context.tools.sources import Sources
from aicode.context.tools.tool import Tool
from aicode.errors import UsageError, suggest
from aicode.text import clip, one_line

if TYPE_CHECKING:
    from aicode.context.code.graph import CodeGraph

Name = Annotated[str, "A symbol or a file: `save`, `Model.save`, `app/models.py` or `app/models.py::Model.save`."]
_LONGEST_SOURCE = 6000


class Symbol(Struct, omit_defaults=True):
    id: str
    kind: str
    line: int
    edge: str = ""
    edge_line: int = 0
    distance: int = 0


class Symbols(Struct, omit_defaults=True):
    symbols: list[Symbol]
    total: int | None = None
    next_offset: int | None = None


class Files(Struct, omit_defaults=True):
    files: list[str]
    next_offset: int | None = None


class Explanation(Struct, omit_defaults=True):
    symbol: Symbol
    end_line: int
    incoming: Symbols
    outgoing: Symbols
    complexity: int = 0
    doc: str = ""
    source: str = ""


class Chain(Struct, omit_defaults=True):
    connected: bool
    steps: list[Symbol] = []


class Impact(Struct, omit_defaults=True):
    changed: Symbols
    dependents: Symbols
    tests: Symbols


async def graph_search(
    sources: Sources,
    query: Annotated[str, "A name, a part of one, or words from the code."],
    kind: Annotated[str, f"Only one of: {', '.join(NODE_KINDS)}."] = "",
    limit: Limit = 20,
    offset: Offset = 0,
) -> Symbols:
    """Find definitions by name, then by their text. Each id is `file::name`, which the other graph tools take."""
    if kind and kind not in NODE_KINDS:
        raise UsageError(f"There is no kind '{one_line(kind)}'. {suggest(kind, NODE_KINDS)}")
    found = await sources.with_graph(lambda it: it.search(query, kinds=[kind] * bool(kind), limit=offset + limit + 1))
    nodes, following = page(found, offset, limit)
    return Symbols(list(map(_symbol, nodes)), next_offset=following)


async def graph_locate(
    sources: Sources, task: Annotated[str, "In plain words."], limit: Limit = 10, offset: Offset = 0
) -> Files:
    """Rank the files that a task or a bug report is most likely about, best first."""
    found, following = page(
        await sources.with_graph(lambda it: it.locate(task, limit=offset + limit + 1)), offset, limit
    )
    return Files([file for file, _ in found], following)


async def graph_explain(
    sources: Sources,
    name: Name,
    source: Annotated[bool, "With its code."] = False,
    limit: Limit = 15,
    offset: Offset = 0,
) -> Explanation:
    """Describe a symbol or a file: where it is, its documentation, what uses it and what it uses."""

    def explain(graph: "CodeGraph") -> Explanation:
        node = graph.find(name)
        incoming, outgoing = (_links(graph, node, offset, limit, outgoing=way) for way in (False, True))
        code = clip(graph.source(node), _LONGEST_SOURCE) if source else ""
        return Explanation(_symbol(node), node.end_line, incoming, outgoing, node.complexity, node.doc, code)

    return await sources.with_graph(explain)


async def graph_callers(sources: Sources, name: Name, limit: Limit = 30, offset: Offset = 0) -> Symbols:
    """List what calls a symbol. `edge_line` is the line of the first call. Calls made by reflection are not seen."""
    return await sources.with_graph(
        lambda it: _links(it, it.find(name), offset, limit, outgoing=False, kinds=["calls"])
    )


async def graph_path(sources: Sources, start: Name, end: Name) -> Chain:
    """Show how two symbols are connected. An edge marked `<-` points back at the step before it."""

    def connect(graph: "CodeGraph") -> Chain:
        if (links := graph.path(first := graph.find(start), graph.find(end))) is None:
            return Chain(connected=False)
        return Chain(True, [_symbol(first), *(_linked(link, "" if link.outgoing else "<- ") for link in links)])

    return await sources.with_graph(connect)


async def graph_impact(
    sources: Sources,
    name: Annotated[str, "A symbol or a file. With none, the uncommitted changes."] = "",
    since: Annotated[str, "In place of a name: the changes since this git revision."] = "",
    limit: Limit = 20,
    offset: Offset = 0,
) -> Impact:
    """Show what depends on a symbol, a file or a change, nearest first, and which tests reach it."""
    from aicode.context.code.query.history import changes_since

    if name and since:
        raise UsageError("Give only one of `name` and `since`.")
    found = await sources.with_graph(
        lambda it: it.impact(it.find(name) if name else changes_since(it.root, since or "HEAD"))
    )

    def some(nodes: Sequence[tuple[Node, int]]) -> Symbols:
        shown, following = page(nodes, offset, limit)
        return Symbols([_symbol(node, distance) for node, distance in shown], len(nodes), following)

    changed, tests = ([(node, 0) for node in nodes] for nodes in (found.changed, found.tests))
    return Impact(some(changed), some(found.dependents), some(tests))


def _links(
    graph: "CodeGraph", node: Node, offset: int, limit: int, *, outgoing: bool, kinds: Sequence[str] = ()
) -> Symbols:
    found = graph.links(node, outgoing=outgoing, kinds=kinds, offset=offset, limit=limit)
    return Symbols(list(map(_linked, found.links)), found.total, next_offset(found.total, offset, limit))


def _symbol(node: Node, distance: int = 0) -> Symbol:
    return Symbol(node.id, node.kind, node.line, distance=distance)


def _linked(link: Link, mark: str = "") -> Symbol:
    return Symbol(link.node.id, link.node.kind, link.node.line, mark + link.kind, link.line)


TOOLS = [
    Tool(graph_search),
    Tool(graph_locate),
    Tool(graph_explain),
    Tool(graph_callers),
    Tool(graph_path),
    Tool(graph_impact),
]
