"""/graph: questions about the code, which is scanned for changes before each."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query

from aicode.app.cli.graph_common import as_data
from aicode.app.server import shapes
from aicode.app.server.site import Json, Limit, TheSite, Words
from aicode.context.code.graph import CodeGraph
from aicode.context.code.model import NODE_KINDS
from aicode.context.code.query.history import changes_since
from aicode.engines.control.requests import Argument
from aicode.errors import UsageError, suggest
from aicode.text import one_line

router = APIRouter(prefix="/graph", tags=["graph"])


def _fresh(site: TheSite) -> CodeGraph:
    site.graph.refresh()
    return site.graph


Graph = Annotated[CodeGraph, Depends(_fresh)]
Name = Annotated[str, Query(min_length=1, max_length=2000, description="`run`, `Flask.run` or `app.py::Flask.run`.")]


@router.get("/search", response_model=list[shapes.Symbol])
def search_graph(graph: Graph, q: Words, kind: Annotated[tuple[str, ...], Query()] = (), limit: Limit = 20) -> Json:
    """Symbols by name, then by their text."""
    for unknown in set(kind).difference(NODE_KINDS):
        raise UsageError(f"There is no kind '{one_line(unknown)}'. {suggest(unknown, NODE_KINDS)}")
    return Json(as_data(graph.search(q, kinds=kind, limit=limit)))


@router.get("/locate", response_model=list[shapes.RankedFile])
def locate(graph: Graph, q: Words, limit: Limit = 20) -> Json:
    """The files for a task in plain words, best first."""
    return Json([{"file": file, "score": score} for file, score in graph.locate(q, limit=limit)])


@router.get("/explain", response_model=shapes.Explanation)
def explain(graph: Graph, name: Name, limit: Limit = 20) -> Json:
    """A symbol or a file, with its edges."""
    answer = as_data(node := graph.find(name))
    for side in ("incoming", "outgoing"):
        page = graph.links(node, outgoing=side == "outgoing", limit=limit)
        answer |= {side: as_data(page.links), f"{side}_total": page.total}
    return Json(answer)


@router.get("/callers", response_model=list[shapes.Neighbour])
def callers(graph: Graph, name: Name) -> Json:
    return Json(as_data(graph.links(graph.find(name), outgoing=False, kinds=["calls"]).links))


@router.get("/callees", response_model=list[shapes.Neighbour])
def callees(graph: Graph, name: Name) -> Json:
    return Json(as_data(graph.links(graph.find(name), outgoing=True, kinds=["calls"]).links))


@router.get("/path", response_model=list[shapes.Symbol])
def path(graph: Graph, start: Name, end: Name) -> Json:
    """How two symbols are connected. Empty if they are not."""
    steps = graph.path(first := graph.find(start), graph.find(end))
    return Json(as_data([] if steps is None else [first, *steps]))


@router.get("/impact", response_model=shapes.Impact)
def impact(
    graph: Graph,
    name: str | None = None,
    since: Argument | None = None,
    depth: Annotated[int | None, Query(ge=1)] = None,
) -> Json:
    """What depends on a symbol or a file, or else on the changes since a commit, by default HEAD."""
    if name and since:
        raise UsageError("Give either `name` or `since`, not both.")
    found = graph.impact(graph.find(name) if name else changes_since(graph.root, since or "HEAD"), depth=depth)
    dependents = [as_data(node) | {"distance": distance} for node, distance in found.dependents]
    return Json({"changed": as_data(found.changed), "dependents": dependents, "tests": as_data(found.tests)})


@router.get("/stats", response_model=shapes.GraphStats)
def graph_stats(graph: Graph) -> Json:
    return Json(as_data(graph.stats()))
