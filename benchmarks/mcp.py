"""The MCP server's start, its warm calls on Django, and what the lent tools add to the start of a real CLI.

The last needs the CLIs of `make test-real`.
"""

import asyncio
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Awaitable
from pathlib import Path
from statistics import median

from mcp import Client, StdioServerParameters

from aicode.context.memory.memory import MemoryOptions, open_memory
from aicode.context.tools.lending import Loan
from aicode.engines.agents.connector import Connector
from aicode.engines.agents.interface import Agent
from aicode.engines.workspace.checkout import Checkout
from benchmarks.common import Figure, scratch_project, unpack_sdist
from benchmarks.memory_cases import CASES
from benchmarks.memory_recall import MODEL
from benchmarks.memory_speed import passages
from tests.agents.asking import asked, lent_in
from tests.rig.model_server import ModelServer
from tests.support.project import AICODE, Project

TOP = Path(__file__).resolve().parent.parent
LENT = [sys.executable, "-P", "-m", "aicode.context.tools.lent"]
MEMORIES = 1000
CALLS = {
    "graph_search": {"query": "get_queryset"},
    "graph_locate": {"task": "The password reset token stays valid after the email is changed"},
    "graph_explain": {"name": "QuerySet.filter"},
    "graph_callers": {"name": "django/urls/base.py::reverse"},
    "graph_path": {"start": "django/shortcuts.py::render", "end": "django/template/base.py::Template"},
    "graph_impact": {"name": "PasswordResetTokenGenerator.make_token"},
    "context_search": {"query": CASES[0][2]},
    "context_get_relevant": {"task": CASES[1][2]},
    "context_store_pattern": {"pattern": "Return early"},
}


def measure() -> list[Figure]:
    with scratch_project() as django:
        unpack_sdist("django==5.2.7", django)
        django.commit()
        django.configure(memory={"model": str(MODEL)})
        figures = asyncio.run(_server(django))
    apart = [TOP / "tests/rig/isolated", TOP / ".rig", sys.executable, "-m", __name__]
    for cli, (bare, lent) in json.loads(subprocess.check_output(apart, cwd=TOP)).items():
        figures.append(Figure(f"{cli} first calls its model, with lent tools", lent, "s", beside=("without", bare)))
    return figures


async def _server(django: Project) -> list[Figure]:
    def client(*command: str) -> Client:
        start = StdioServerParameters(command=command[0], args=[*command[1:]], env=dict(os.environ), cwd=django.root)
        return Client(start)

    async def to_list(*command: str) -> float:
        started = time.perf_counter()
        async with client(*command) as connected:
            await connected.list_tools()
            return time.perf_counter() - started

    async with open_memory(
        Checkout.around(django.root).project, django.root, MemoryOptions(model=str(MODEL))
    ) as memory:
        for text in passages()[:MEMORIES]:
            await memory.add(text, "pattern")
        await memory.embed()
    bare = "from mcp.server.mcpserver import MCPServer; MCPServer().run()"
    floor = "an empty SDK server", median([await to_list(sys.executable, "-c", bare) for _ in range(5)])
    listing = median([await to_list(*AICODE, "mcp") for _ in range(5)])
    figures = [Figure("from its start to the list of tools", listing, "s", beside=floor, at_most=1.2)]
    async with client(*AICODE, "mcp") as connected:
        for name, arguments in CALLS.items():
            times = [await _seconds(connected.call_tool(name, arguments)) for _ in range(17)][2:]
            figures.append(Figure(f"{name}, warm", 1000 * median(times), "ms", at_most=50))
    django.git("clone", "-q", ".", copy := str(django.stage / "workspace"))
    manifest = _manifest(Path(copy), django.root, django.stage)
    figures.append(Figure("the lent tools' list", median([await to_list(*LENT, manifest) for _ in range(5)]), "s"))
    async with client(*LENT, manifest) as connected:
        first = await _seconds(connected.call_tool("graph_search", CALLS["graph_search"]))
    return [*figures, Figure("an agent's first graph call in a new workspace", first, "s")]


async def _seconds(call: Awaitable) -> float:
    started = time.perf_counter()
    result = await call
    assert not result.is_error, result.content
    return time.perf_counter() - started


def _manifest(workspace: Path, checkout: Path, folder: Path) -> str:
    loan = Loan(str(workspace), str(checkout), str(folder / "graph.db"), None)
    (folder / "lent.json").write_text(json.dumps(loan.manifest()))
    return str(folder / "lent.json")


async def _starts() -> dict[str, list[float]]:
    """Within `isolated`. For each CLI, the median of five alternating starts without the tools and with them."""
    home, rig = Path.home(), Path(os.environ["AICODE_RIG"])
    (home / "script.json").write_text('{"rules": []}')
    subprocess.run(["git", "init", "-q", workspace := home / "workspace"], check=True)
    with ModelServer(home / "script.json", home / "log") as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        lines = subprocess.check_output([TOP / "tests/rig/agent-env.sh", model.url, home], text=True).splitlines()
        os.environ.update(dict(line.split("=", 1) for line in lines), COPILOT_PKG_CACHE_HOME=str(rig / "cache"))

        async def start(cli: str, connectors: list[Connector]) -> float:
            model.log.write_text("")
            started = time.time()
            await asked(Agent(cli, cli, [str(rig / "bin" / cli)]), workspace, connectors=connectors)
            return next(it["time"] for it in map(json.loads, model.log.open()) if it.get("tools")) - started

        pairs = {
            cli: [(await start(cli, []), await start(cli, [lent_in(workspace)])) for _ in range(5)]
            for cli in ("claude", "codex", "copilot", "opencode")
        }
    return {cli: list(map(median, zip(*times, strict=True))) for cli, times in pairs.items()}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(_starts())))
