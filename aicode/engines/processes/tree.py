"""Finds and ends everything that a step started, wherever it has moved since.

Every child carries a mark in its environment. A process id is never trusted alone, since ids are reused.
"""

import asyncio
import os
import time
from collections.abc import Iterable
from contextlib import suppress

import psutil

MARK = "AICODE_PROCESS"
GRACE_SECONDS = 2.0


def find(mark: str, known: Iterable[psutil.Process] = (), since: float = 0) -> set[psutil.Process]:
    """Processes whose mark begins with `mark` or that are `known`, with their sessions and their descendants."""
    own_session = os.getsid(0)
    members = {process for process in known if process.is_running()}
    family: dict[psutil.Process, tuple[int, int]] = {}
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if (session := os.getsid(pid)) in (0, own_session):
                continue
            process = psutil.Process(pid)
            with process.oneshot():
                if process.create_time() < since or process.status() == psutil.STATUS_ZOMBIE:
                    continue
                family[process] = (process.ppid(), session)
            if process.environ().get(MARK, "").startswith(mark):
                members.add(process)
    leaders = {process.pid for process in known}  # a session outlives its leader, and keeps its id from reuse
    leaders -= {process.pid for process in family.keys() - members}
    members &= family.keys()
    while True:
        pids = {process.pid for process in members}
        sessions = leaders | {family[process][1] for process in members}
        kin = {process for process, (parent, session) in family.items() if parent in pids or session in sessions}
        if kin <= members:
            return members
        members |= kin


async def end(mark: str, known: Iterable[psutil.Process] = (), since: float = 0) -> None:
    """Ask them all to stop, kill those that stay, and return once none is left."""
    members, asked = set(known), set[psutil.Process]()
    started = time.monotonic()
    while alive := find(mark, members, since):
        waited = time.monotonic() - started
        if waited > 3 * GRACE_SECONDS:  # stuck in the kernel, or another user's
            return
        for process in alive:
            with suppress(psutil.Error):
                if waited > GRACE_SECONDS:
                    process.kill()
                elif process not in asked:
                    process.terminate()
        asked |= alive
        members |= alive
        await asyncio.sleep(0.02)
