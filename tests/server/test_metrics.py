import time

from prometheus_client.parser import text_string_to_metric_families

from aicode.engines.agents.interface import Usage
from aicode.engines.runs import logfile
from aicode.engines.runs.journal import open_journal
from tests.reports.past import Recorder
from tests.server.served import TOKEN


async def scrape(api):
    families = text_string_to_metric_families((await api.get("/metrics")).text)
    samples = (sample for family in families for sample in family.samples)
    return {" ".join([it.name.removeprefix("orchestrator_"), *it.labels.values()]): it.value for it in samples}


async def test_metrics_follow_the_journal_and_no_counter_falls(api, quick):
    assert (await scrape(api))["tasks_in_progress"] == 0
    async with open_journal() as journal:
        recorder = await Recorder.of(journal, quick)
        steps = ("a", "implement", 2, "limit"), ("b", "implement", 8, Usage(9, 1, 0.5)), ("b", "repair", 10, None)
        state = await recorder.run("failed", *steps, ago=5000)
        before = await scrape(api)
        state.status, state.ended = "running", None
        await journal.save(state)
        state.status, state.ended = "verified", time.time()
        await journal.save(state)
    after = await scrape(api)
    assert before.items() >= {
        ("tasks_total failed default", 1),
        ("task_duration_seconds_bucket 10.0 default", 0),
        ("task_duration_seconds_bucket 30.0 default", 1),
        ("workflow_iterations_sum default", 2),
        ("workflow_success_rate default", 0),
        ("agent_calls_total b done", 2),
        ("agent_errors_total a limit", 1),
        ("agent_duration_seconds_bucket a 2.0", 1),
        ("agent_duration_seconds_sum b", 18),
        ("agent_tokens_total b input", 9),
        ("agent_cost_usd_total b", 0.5),
    }
    assert all(after[name] >= value for name, value in before.items())
    assert (after["tasks_total verified default"], after["workflow_success_rate default"]) == (1, 1)
    assert after["task_duration_seconds_bucket 3600.0 default"] == 2  # the idle time between is not counted


async def test_requests_and_crashes_are_logged_without_the_token(api, monkeypatch):
    def crash(*_, **__):
        raise ValueError(TOKEN)

    monkeypatch.setattr("aicode.context.code.graph.CodeGraph.stats", crash)
    await api.get(f"/{TOKEN}?token={TOKEN}", headers={"authorization": ""})
    await api.get(f"/runs/{TOKEN[:20]}")
    api.event_hooks["response"].clear()
    assert (await api.get("/graph/stats", headers={"connection": "close"})).status_code == 500
    await api.get("/health")
    log = logfile.log_path().read_text()
    assert all(said in log for said in ('"status": 401', '"route": "/runs/{run}"', "ValueError: [masked]"))
    assert TOKEN[:20] not in log
