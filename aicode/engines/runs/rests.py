"""An agent that fails is rested for every run, so that each does not find out for itself."""

import hashlib
import time

from msgspec import Struct

from aicode.engines.agents.interface import Agent, Failure
from aicode.engines.runs.journal import Journal

_PROBE_AFTER_SECONDS = 600
_LONGEST_SECONDS = 32 * 86400
_GLOBAL = ""


class Rest(Struct, frozen=True):
    failure: Failure
    until: float

    @property
    def is_limit(self) -> bool:
        """Whether its end is known. Any other rest only puts the agent last, and a step that works ends it."""
        return self.failure.resets_at is not None

    def __str__(self) -> str:
        if self.is_limit:
            return f"at its limit until {moment(self.until)}"
        return f"resting after a failure: {self.failure.message.rstrip('.')}"


def identity(agent: Agent) -> str:
    """Projects may give one name to different programs."""
    return hashlib.sha256(ascii((agent.name, agent.backend, agent.whereabouts, agent.model)).encode()).hexdigest()[:16]


async def rest_of(journal: Journal, agent: Agent) -> Rest | None:
    rest = await journal.fact(_GLOBAL, "rest", identity(agent), Rest, _LONGEST_SECONDS)
    return rest if rest and rest.until > time.time() else None


async def note_outcome(journal: Journal, agent: Agent, failure: Failure | None, at_least: float = 0) -> None:
    """A crash or a timeout may be the task's doing, so it rests nobody."""
    if not failure:
        if await rest_of(journal, agent):
            await journal.forget(_GLOBAL, "rest", identity(agent))
    elif failure.kind in ("no_login", "limit", "transient", "silent"):
        until = max(failure.resets_at or time.time() + _PROBE_AFTER_SECONDS, time.time() + at_least)
        await journal.remember(_GLOBAL, "rest", [identity(agent)], Rest(failure, until))


def moment(when: float) -> str:
    ahead = when - time.time()
    return time.strftime(
        "%H:%M:%S" if ahead < 120 else "%H:%M" if ahead < 43200 else "%a %d %b %H:%M", time.localtime(when)
    )
