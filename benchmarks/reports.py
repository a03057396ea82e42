"""`aicode report` and /metrics over 10,000 stored runs, and what the audit trail and the log cost a run."""

import asyncio
import json
import time
from statistics import median

from aicode.app.server.application import build
from aicode.engines.runs.audit import Deed
from aicode.engines.runs.journal import open_journal
from aicode.engines.workspace.checkout import Checkout
from benchmarks.common import Figure, scratch_project
from tests.reports.past import Recorder
from tests.server.served import TOKEN, served
from tests.support.project import BUGGY

RUNS = 10_000


async def _seconds(work, times=5) -> float:
    found = []
    for _ in range(times):
        began = time.perf_counter()
        await work()
        found.append(time.perf_counter() - began)
    return median(found)


async def _measure(project) -> list[Figure]:
    async def report():
        project.aicode("report", "--json")

    async def parse_all():
        for (text,) in await journal.database.run("SELECT state FROM runs UNION ALL SELECT step FROM steps"):
            json.loads(text)

    async def scrape():
        (await client.get("/metrics")).raise_for_status()

    async def scrape_after_a_run():
        await recorder.run("verified", ("codex", "implement", 5, None))
        await scrape()

    async with open_journal() as journal:
        recorder, empty = await Recorder.of(journal, project), await _seconds(report)
        await recorder.many(RUNS, days=365)
        floor = "json.loads of every run and step", await _seconds(parse_all)
        full = await _seconds(report)
        entry = await _seconds(lambda: journal.audit([Deed("command", "check", "pytest -q tests/test_dates.py")]), 200)
        async with served(build(Checkout.around(project.root), [], TOKEN)) as client:
            await client.get("/health")
            first, changed, same = [await _seconds(*it) for it in ((scrape, 1), (scrape_after_a_run,), (scrape, 20))]
    return [
        Figure("report, no runs", empty, "s"),
        Figure(f"report, {RUNS:,} runs", full, "s", beside=floor, at_most=2.5 * floor[1]),
        Figure("/metrics, the first time", first, "s", beside=floor, at_most=2.5 * floor[1]),
        Figure("/metrics, after another run", changed * 1000, "ms", at_most=250),
        Figure("/metrics, with no change", same * 1000, "ms", at_most=25),
        Figure("an audit entry with its log line", entry * 1000, "ms", at_most=1),
    ]


def measure() -> list[Figure]:
    with scratch_project() as project:
        project.commit({"calc.py": BUGGY})
        return asyncio.run(_measure(project))
