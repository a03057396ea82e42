"""Finding runs, and seeing them as they truly stand."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

from msgspec import Struct

from aicode.engines.runs.events import Entry
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.locks import RunLock
from aicode.engines.runs.room import lack_of_room
from aicode.engines.runs.state import CANCEL_MARK, LIVE, LOG_FILE, State, Step
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError
from aicode.text import listed, one_line

_POLL_SECONDS = 0.015
_IDLE_POLL_SECONDS = 0.1


class Sighting(Struct):
    state: State
    """With `interrupted` for a run whose runner has gone."""
    pid: int | None = None


async def find(journal: Journal, checkout: Checkout | None, name: str) -> str:
    """A run by id, by a unique prefix among this project's runs, or `last`."""
    if name.lower() == "last":
        if not (sightings := await look_at_own(journal, checkout, 1)):
            raise UsageError('This project has no runs yet. Start one: aicode run "your task"')
        return sightings[0].state.id
    found = await journal.ids_beginning(name.lower()) if name.isascii() and name.isalnum() else []
    if name.lower() in dict(found):
        return name.lower()
    projects = await projects_of(journal, checkout) if checkout else None
    ids = [run for run, owner in found if projects is None or owner in projects]
    if len(ids) > 1:
        raise UsageError(f"'{name}' could be {listed(ids)}. Give more of the id.")
    if not ids:
        raise UsageError(f"There is no run '{one_line(name, 40)}'. `aicode runs` lists them.")
    return ids[0]


async def find_step(journal: Journal, run_id: str, name: str) -> Step:
    """By its number, or the last one of that name."""
    numbered = list(enumerate((step for step in await journal.steps(run_id) if step.is_work), 1))
    for number, step in reversed(numbered):
        if name in (str(number), step.name):
            return step
    choices = ", ".join(f"{number} ({step.name})" for number, step in numbered) or "none yet"
    raise UsageError(f"Run {run_id} has no step '{one_line(name, 40)}'. Its steps: {choices}.")


def find_lane(state: State, name: str) -> str:
    """By its own name, or that of the one agent that worked in it."""
    by_agent = [lane for lane, record in state.lanes.items() if record.agent == name]
    if name.lower() in state.lanes or len(by_agent) == 1:
        return name.lower() if name.lower() in state.lanes else by_agent[0]
    choices = ", ".join(f"{lane} ({record.agent})" for lane, record in state.lanes.items()) or "none"
    raise UsageError(f"'{one_line(name, 40)}' names no single lane of run {state.id}. Its lanes: {choices}.")


def change_of(state: State, step: Step | None = None) -> tuple[str, str]:
    """The commits on either side of a run's change, or of one step's."""
    if state.base and not state.store.path.is_dir():
        raise UsageError(f"The checkpoints of run {state.id} have been removed, and its change with them.")
    return (step.before, step.after) if step else (state.base, state.head)


def change_of_lane(state: State, name: str) -> tuple[str, str]:
    lane = state.lanes[find_lane(state, name)]
    return lane.onto or lane.start, lane.head


async def look(journal: Journal, run_id: str) -> Sighting:
    return await _sight(journal, await journal.state(run_id))


async def look_at_all(journal: Journal, project: str | None, limit: int = -1) -> list[Sighting]:
    return [await _sight(journal, state) for state in await journal.states(project, limit)]


async def look_at_own(journal: Journal, checkout: Checkout | None, limit: int = -1) -> list[Sighting]:
    """A repository's runs, with those from before it was moved. With no repository, every run."""
    if not checkout:
        return await look_at_all(journal, None, limit)
    found = [each for old in await projects_of(journal, checkout) for each in await look_at_all(journal, old, limit)]
    return sorted(found, key=lambda sighting: -sighting.state.created)[: limit if limit > 0 else None]


async def follow(journal: Journal, run_id: str, after: int = 0) -> AsyncIterator[Entry]:
    """Every event after `after`, until nothing holds the run any more."""
    quiet = 0
    while True:
        held = RunLock.holder(run_id) is not None
        entries = await journal.events(run_id, after)
        for entry in entries:
            after = entry.id
            yield entry
        quiet = 0 if entries else quiet + 1
        if not entries:
            if not held:
                return
            await asyncio.sleep(_POLL_SECONDS if quiet < 100 else _IDLE_POLL_SECONDS)


def mark_if_stopped(state: State) -> None:
    """For a run that nothing holds, and so cannot be live whatever its record says."""
    if state.status in LIVE:
        cancelled = (state.folder / CANCEL_MARK).exists()
        state.status, state.reason = ("cancelled", "") if cancelled else ("interrupted", _last_words(state))
        state.question = None


async def projects_of(journal: Journal, checkout: Checkout) -> set[str]:
    """Its own id, and that of each repository which has vanished and whose history it holds."""
    gone = [state for state in await journal.latest_states() if state.origin and not Path(state.root).is_dir()]
    options = ["--no-walk", "--ignore-missing", "--missing=allow-any"]  # or a partial clone would try to fetch them
    held = checkout.git.line("rev-list", *options, *(str(state.origin) for state in gone)).split() if gone else []
    return {checkout.project, *(state.project for state in gone if state.origin in held)}


async def _sight(journal: Journal, state: State) -> Sighting:
    if state.status not in LIVE:
        return Sighting(state)
    if (holder := RunLock.holder(state.id)) is None:
        state = await journal.state(state.id)  # it may have ended just now
        if (holder := RunLock.holder(state.id)) is None:
            mark_if_stopped(state)
    return Sighting(state, holder or None)


def _last_words(state: State) -> str:
    log = state.folder / LOG_FILE
    if log.is_file() and (lines := log.read_text(errors="replace").strip().splitlines()):
        return one_line(lines[-1], 300)
    return lack_of_room(state.folder) or "its runner is gone"
