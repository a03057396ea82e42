"""The `graph` commands beside codegraph's, on the same trees in the same run. It needs npm."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from aicode.context.code.graph import CodeGraph
from benchmarks.common import Figure
from benchmarks.graph_corpora import installed, unpack
from tests.support.project import AICODE

_RIVAL = "@colbymchenry/codegraph@1.6.1"
_QUIET_RIVAL = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_DAEMON": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
}


class Corpus(NamedTuple):
    package: str
    symbol: str
    """One with many callers."""
    edited: str
    """A file that much depends on."""
    addition: str


_CORPORA = {
    "Django": Corpus(
        "django==5.2", "force_str", "django/db/models/query.py", "\n\ndef added_{}():\n    return QuerySet()\n"
    ),
    "three.js": Corpus(
        "three@0.170.0", "generateUUID", "src/math/Vector3.js", "\nfunction added{}() {{ return new Vector3(); }}\n"
    ),
}


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: float
    """The peak of all the processes together, in MB."""


class Tool:
    def __init__(self, command: list, root: Path) -> None:
        self.command, self.root = command, root
        self.home = root.with_name(f"{root.name}-home")
        self.home.mkdir()
        path = f"{Path(shutil.which('node')).parent}:/usr/bin:/bin"
        self.environment = {"HOME": str(self.home), "PATH": path, "LANG": "C.UTF-8", **_QUIET_RIVAL}

    def run(self, *arguments: str, watch_memory: bool = False) -> Cost:
        before, started, peaks, ended = _children_cpu(), time.perf_counter(), [0], threading.Event()
        quiet = subprocess.DEVNULL
        process = psutil.Popen(
            [*self.command, *arguments], cwd=self.root, env=self.environment, stdin=quiet, stdout=quiet
        )

        def watch() -> None:
            while watch_memory and not ended.wait(0.1):
                with suppress(psutil.Error):
                    peaks.append(sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))

        threading.Thread(target=watch).start()
        _, status = os.waitpid(process.pid, 0)
        ended.set()
        assert status == 0, f"{arguments} failed"
        return Cost(time.perf_counter() - started, _children_cpu() - before, max(peaks) / 2**20)

    def forget(self) -> None:
        for folder in (self.home / ".cache", self.root / ".codegraph"):
            shutil.rmtree(folder, ignore_errors=True)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _compare(name: str, corpus: Corpus, rival_program: Path, scratch: Path) -> list[Figure]:
    ours = Tool([*AICODE, "graph"], unpack(corpus.package, scratch / f"{name}-ours"))
    rival = Tool([rival_program], unpack(corpus.package, scratch / f"{name}-rival"))
    for tool in (ours, rival):
        shutil.rmtree(tool.root / "build", ignore_errors=True)  # bundles of the same source
    edits = count()

    def edit(tool: Tool) -> None:
        with (tool.root / corpus.edited).open("a") as file:
            file.write(corpus.addition.format(next(edits)))

    def race(
        what: str, runs: int, share: float, commands: tuple[str, str], before: Callable | None = None
    ) -> list[Figure]:
        """They take turns, so that a change in the machine's load meets both."""
        costs, is_cold = ([], []), before is Tool.forget
        for _ in range(runs):
            for tool, command, found in zip((ours, rival), commands, costs, strict=True):
                before and before(tool)
                found.append(tool.run(*command.split(), watch_memory=is_cold))
        mine, theirs = (Cost(*map(median, zip(*found, strict=True))) for found in costs)
        memory = Figure(
            f"{name}: {what}, memory", mine.memory, "MB", beside=("codegraph", theirs.memory), at_most=theirs.memory / 2
        )
        return [
            Figure(f"{name}: {what}", mine.wall, "s", beside=("codegraph", theirs.wall), at_most=theirs.wall * share),
            Figure(f"{name}: {what}, CPU", mine.cpu, "s", beside=("codegraph", theirs.cpu)),
            *[memory] * is_cold,
        ]

    return [
        *race("cold scan", 3, 1 / 3, ("scan", "init -y ."), Tool.forget),
        *race("no change", 7, 1 / 3, ("scan", "sync .")),
        *race("one file changed", 5, 1 / 3, ("scan", "sync ."), edit),
        *race("a query", 7, 1, (f"callers {corpus.symbol}",) * 2),
        *_warm(name, corpus, CodeGraph(ours.root, store=next(ours.home.rglob("*.db")))),
    ]


def _warm(name: str, corpus: Corpus, graph: CodeGraph) -> list[Figure]:
    """What a key press in the explorer asks for."""

    def milliseconds(action: Callable, *arguments: object, **options: object) -> float:
        times = []
        for _ in range(5):
            started = time.perf_counter()
            action(*arguments, **options)
            times.append(1000 * (time.perf_counter() - started))
        return median(times)

    with graph:
        typed = max(milliseconds(graph.search, corpus.symbol[:end]) for end in range(1, len(corpus.symbol) + 1))
        nodes = [each.node for each in graph.god_nodes(50)]
        paged = max(milliseconds(graph.links, node, outgoing=False, limit=50) for node in nodes)
        return [
            Figure(f"{name}: warm search, slowest key", typed, "ms", at_most=50),
            Figure(f"{name}: warm page of edges, slowest god node", paged, "ms", at_most=50),
            Figure(f"{name}: warm freshness check", milliseconds(graph.refresh), "ms", at_most=50),
        ]


def measure() -> list[Figure]:
    if not shutil.which("npm"):
        print("Skipped: the rival needs npm.", file=sys.stderr)
        return []
    rival = installed(_RIVAL, "codegraph")
    with tempfile.TemporaryDirectory(prefix="aicode-bench-") as scratch:
        figures = [each for name, corpus in _CORPORA.items() for each in _compare(name, corpus, rival, Path(scratch))]
    return [*figures, Figure("load average over the last five minutes", os.getloadavg()[1])]
