"""The configuration and each run, as resources."""

import json
from collections.abc import Callable

import mcp_types as types
from mcp.shared.exceptions import MCPError

from aicode.app.mcp.session import Session
from aicode.errors import AicodeError, UsageError
from aicode.text import one_line

_CONFIG, _RUNS = "aicode://config", "aicode://runs/"
_PAGE = 50


async def listing(session: Session, params: types.PaginatedRequestParams | None) -> types.ListResourcesResult:
    from aicode.engines.control.watching import look_at_all

    if not (cursor := (params and params.cursor) or "0").isdecimal() or len(cursor) > 9:
        raise MCPError(types.INVALID_PARAMS, "That cursor is not one of this server's.")
    start, checkout = int(cursor), session.checkout_if_any
    runs = await look_at_all(await session.journal(), checkout.project, start + _PAGE + 1) if checkout else []
    about = "The settings in effect, with their defaults."
    found = (
        [] if start else [types.Resource(uri=_CONFIG, name="config", description=about, mime_type="application/json")]
    )
    for state in (run.state for run in runs[start : start + _PAGE]):
        about = f"{state.status}: {one_line((await session.journal()).discreet(state.title))}"
        found.append(types.Resource(uri=_RUNS + state.id, name=state.id, description=about, mime_type="text/markdown"))
    following = str(start + _PAGE) if len(runs) > start + _PAGE else None
    return types.ListResourcesResult(resources=found, next_cursor=following)


async def templates() -> types.ListResourceTemplatesResult:
    about = "A run's task, steps, changed files and evidence."
    run = types.ResourceTemplate(uri_template=_RUNS + "{id}", name="run", description=about, mime_type="text/markdown")
    return types.ListResourceTemplatesResult(resource_templates=[run])


async def read(session: Session, uri: str) -> types.ReadResourceResult:
    try:
        if uri == _CONFIG:
            kind, text = "application/json", await _config(session)
        elif uri.startswith(_RUNS):
            kind, text = "text/markdown", await _run(session, uri.removeprefix(_RUNS))
        else:
            raise UsageError(f"There is no resource '{one_line(uri)}'. There are {_CONFIG} and {_RUNS}ID.")
    except AicodeError as error:
        raise MCPError(types.INVALID_PARAMS, str(error)) from None
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, mime_type=kind, text=text)])


async def _config(session: Session) -> str:
    from aicode.engines.runs.discretion import Discretion

    project, notices = await session.project()
    files = [str(document.path) for document in project.layers.documents]
    config = (await session.journal()).secrets.hide(project.config.model_dump(mode="json", exclude_none=True))
    return json.dumps({"files": files, "notices": notices, "config": _masked(config, Discretion().output)})


def _masked(value: object, hide: Callable[[str], str]) -> object:
    """A hook or a command may have a key written into it."""
    if isinstance(value, dict):
        return {key: _masked(each, hide) for key, each in value.items()}
    if isinstance(value, list):
        return [_masked(each, hide) for each in value]
    return hide(value) if isinstance(value, str) else value


async def _run(session: Session, name: str) -> str:
    from aicode.app.mcp.following import own_run
    from aicode.engines.reports.export import as_markdown
    from aicode.engines.runs.discretion import Discretion

    journal, state = await session.journal(), await own_run(session, name)
    plan, steps, evidence = (
        await journal.plan(state.id),
        await journal.steps(state.id),
        await journal.evidence(state.id),
    )
    return Discretion().text(as_markdown(state, plan.task, steps, evidence))
