"""/runs: start, watch and steer."""

import asyncio
from collections.abc import AsyncIterable
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, HTTPException, Path, Query
from fastapi.sse import EventSourceResponse, ServerSentEvent

from aicode.app.server import shapes
from aicode.app.server.site import Json, Limit, Site, TheJournal, TheSite, as_json, own_journal
from aicode.engines.control import requests, steering, watching
from aicode.engines.control.holding import salvage
from aicode.engines.control.requests import RunRequest
from aicode.engines.processes.waiting import in_thread
from aicode.engines.reports import export
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.locks import RunLock
from aicode.errors import UsageError

MOST_RUNS = 32
router = APIRouter(prefix="/runs", tags=["runs"])


async def _find(
    site: TheSite, journal: TheJournal, run: Annotated[str, Path(description="An id, a unique prefix, or `last`.")]
) -> str:
    try:
        return await watching.find(journal, site.checkout, run)
    except UsageError as error:
        raise HTTPException(404, str(error)) from None


RunId = Annotated[str, Depends(_find)]


@router.post("", status_code=202, response_model=shapes.Run)
async def start_run(site: TheSite, journal: TheJournal, request: RunRequest) -> Json:
    """The run goes on by itself, even if the server stops. 403 until the user has run `aicode trust`."""
    async with site.starting:
        site.started = {run_id for run_id in site.started if RunLock.holder(run_id) is not None}
        if len(site.started) >= MOST_RUNS:
            raise HTTPException(429, f"{MOST_RUNS} runs are going already. Wait for one to end, or cancel one.")
        run_id = await in_thread(asyncio.run, _start(site, request))  # planning waits for git without yielding
        site.started.add(run_id)
    return Json(await _described(journal, run_id), 202, {"location": f"/runs/{run_id}"})


@router.get("", response_model=list[shapes.Run])
async def list_runs(
    site: TheSite, journal: TheJournal, limit: Limit = 50, offset: Annotated[int, Query(ge=0, le=10**9)] = 0
) -> Json:
    """Newest first."""
    sightings = (await watching.look_at_own(journal, site.checkout, offset + limit))[offset:]
    return Json([await export.as_json(journal, each.state, each.pid, with_evidence=False) for each in sightings])


@router.get("/{run}", response_model=shapes.Run)
async def show_run(journal: TheJournal, run_id: RunId) -> Json:
    """With its evidence."""
    return Json(await _described(journal, run_id))


@router.get("/{run}/diff", response_model=shapes.Diff)
async def diff_run(journal: TheJournal, run_id: RunId, step: str | None = None, lane: str | None = None) -> Json:
    """Its change as a patch, or that of one step, or of one lane of a race or a swarm."""
    state = await salvage(journal, run_id)
    old, new = watching.change_of(state, await watching.find_step(journal, run_id, step) if step else None)
    if lane:
        old, new = watching.change_of_lane(state, lane)
    patch = await in_thread(state.store.patch, old, new, binary=True) if old != new else b""
    files = await in_thread(state.store.changed_paths, old, new) if old != new else []
    return Json({"id": run_id, "files": files, "patch": patch.decode(errors="replace")})


@router.post("/{run}/say", status_code=202, response_model=shapes.Run)
async def say_to_run(site: TheSite, journal: TheJournal, run_id: RunId, message: shapes.Message) -> Json:
    """Steer a live run, answer its question, or follow up on its result."""
    await requests.say(journal, site.checkout, run_id, message.text, site.config_files, now=message.now)
    return Json(await _described(journal, run_id), 202)


@router.post("/{run}/cancel", response_model=shapes.Run)
async def cancel_run(journal: TheJournal, run_id: RunId) -> Json:
    """Answers once all its processes have gone. Its work is kept, and a run that had ended stays as it was."""
    await steering.cancel(journal, run_id)
    return Json(await _described(journal, run_id))


@router.get("/{run}/events", response_class=EventSourceResponse)
async def follow_run(
    journal: TheJournal,
    run_id: RunId,
    after: Annotated[int, Query(ge=0, lt=2**63)] = 0,
    last_event_id: Annotated[int, Header(ge=0, lt=2**63)] = 0,
) -> AsyncIterable[ServerSentEvent]:
    """Every event after the given id, past and live. The last is named `end`, and holds the run."""
    async for entry in watching.follow(journal, run_id, max(after, last_event_id)):
        yield ServerSentEvent(id=str(entry.id), raw_data=as_json(entry))
    yield ServerSentEvent(event="end", raw_data=as_json(await _described(journal, run_id)))


async def _start(site: Site, request: RunRequest) -> str:
    async with own_journal() as journal:
        return await requests.start(journal, site.checkout, request, site.config_files)


async def _described(journal: Journal, run_id: str) -> dict[str, Any]:
    sighting = await watching.look(journal, run_id)
    return await export.as_json(journal, sighting.state, sighting.pid, with_evidence=True)
