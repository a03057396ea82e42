"""Everything that `aicode serve` answers, put together behind the guard."""

from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.routing import Route

from aicode import __version__
from aicode.app.cli.graph_common import as_data
from aicode.app.mcp import http as mcp
from aicode.app.server import browser, graph, memory, metrics, runs, shapes
from aicode.app.server.guard import Guard
from aicode.app.server.site import Json, Site, TheSite
from aicode.context.code.query.nodes import Ambiguous
from aicode.engines.control.requests import NotTrusted
from aicode.engines.runs.database import DatabaseError
from aicode.engines.runs.journal import open_journal
from aicode.engines.runs.room import lack_of_room
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import AicodeError, UsageError, explain
from aicode.text import one_line

_STATUSES: dict[type[Exception], int] = {NotTrusted: 403, UsageError: 400, DatabaseError: 503, AicodeError: 409}
_PROBLEM = {
    "description": "The cause and the fix.",
    "content": {"application/json": {"schema": shapes.Problem.model_json_schema()}},
}
_probes = APIRouter(tags=["monitoring"])


def build(checkout: Checkout, config_files: Sequence[Path], token: str, hosts: Collection[str] = ()) -> Guard:
    site, tools = Site(checkout, config_files), mcp.asgi_app(checkout.root / checkout.folder, config_files)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with site.resources, tools.running():
            yield

    app = FastAPI(
        title="aicode",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,  # both pages load their scripts from other sites
        redoc_url=None,
        telemetry={"auto_configure": False, "exclude": lambda _: True},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: _invalid}
        | dict.fromkeys([AicodeError, OSError, Exception], _failed),
    )
    app.state.site = site
    declared = [Depends(HTTPBearer(auto_error=False))]  # for OpenAPI: the guard does the checking
    for router in (runs.router, graph.router, memory.router, metrics.router):
        app.include_router(router, dependencies=declared, responses={"4XX": _PROBLEM})
    app.include_router(_probes)
    app.include_router(browser.router)
    app.router.routes.append(Route(mcp.PATH, tools))
    app.mount("/static", browser.STATIC)
    return Guard(app, token, hosts, open_paths=["/health", "/ready"], sign_in_page=browser.PAGE)


@_probes.get("/health", response_model=dict[str, str])
async def health() -> Json:
    """The server answers."""
    return Json({"status": "ok"})


@_probes.get("/ready", response_model=dict[str, str], responses={503: {"model": shapes.Problem}})
async def ready(site: TheSite) -> Json:
    """The project is there, the journal opens, and the disk has room. Anyone may ask, so no path is named."""
    try:
        async with open_journal(patience=1) as journal:
            await journal.ids_beginning("?")
            problem = "The disk is full." if lack_of_room(journal.database.path) else ""
    except (AicodeError, OSError):
        problem = "The journal cannot be read."
    if problem := problem if site.checkout.root.is_dir() else "The project's folder has gone.":
        return Json({"status": "unready", "detail": f"{problem} `aicode doctor` says more."}, 503)
    return Json({"status": "ready"})


async def _failed(_: Request, error: Exception) -> Json:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    more = {"candidates": as_data(error.candidates)} if isinstance(error, Ambiguous) else {}
    return Json({"detail": explain(error)} | more, status)


async def _invalid(_: Request, error: RequestValidationError) -> Json:
    """FastAPI's own answer repeats the input, which may be megabytes, or not JSON at all."""
    if isinstance(error.body, bytes):
        return Json({"detail": "Send the body as JSON, with the header `Content-Type: application/json`."}, 415)
    said = (f"{one_line('.'.join(map(str, each['loc'])))}: {each['msg']}." for each in error.errors()[:10])
    return Json({"detail": " ".join(said)}, 422)
