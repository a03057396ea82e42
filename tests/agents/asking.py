"""Puts one request to an agent and keeps all that came of it."""

import asyncio
import json
import os
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psutil

from aicode.context.tools.lending import Loan
from aicode.engines.agents.ask import ask
from aicode.engines.agents.connector import OWN_SERVER, Connector
from aicode.engines.agents.interface import Agent, Conversation, Failure, Reply, Request, Text, Usage


@dataclass
class Asked:
    outcome: Reply | Failure
    events: list

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def said(self):
        return "".join(event.text for event in self.of(Text))

    @property
    def usage(self):
        parts = self.of(Usage)
        cost = sum(part.cost_usd or 0 for part in parts) or None
        return Usage(sum(part.input_tokens for part in parts), sum(part.output_tokens for part in parts), cost)

    @property
    def conversation(self):
        return self.of(Conversation)[0].id


def request_in(root: Path, **fields) -> Request:
    root.mkdir(exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix="scratch-", dir=root.parent))
    defaults = {"prompt": "Do the TASK.", "cwd": root, "env": dict(os.environ), "edits": True, "memory": root.parent}
    return Request(root=root, scratch=scratch, **defaults | fields)


def lent_in(root: Path) -> Connector:
    """The graph tools, as a run lends them."""
    manifest = root.parent / "lent.json"
    manifest.write_text(json.dumps(Loan(str(root), str(root), str(root.parent / "graph.db"), None).manifest()))
    return Connector(name=OWN_SERVER, command=[sys.executable, "-P", "-m", "aicode.context.tools.lent", str(manifest)])


async def asked(agent: Agent, root: Path, **fields) -> Asked:
    events = []

    async def keep(event):
        events.append(event)

    return Asked(await ask(agent, request_in(root, **fields), keep), events)


async def pid_in(path: Path) -> int:
    async with asyncio.timeout(60):
        while not (path.exists() and path.read_text().endswith("\n")):
            await asyncio.sleep(0.02)
    return int(path.read_text())


def is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
