"""`aicode report` over runs whose figures are known."""

import os
from html.parser import HTMLParser

import pytest
from msgspec.structs import replace

from aicode.engines.agents.interface import Agent, Failure, Server, Usage
from aicode.engines.control.history import History
from aicode.engines.runs import rests
from aicode.engines.runs.locks import RunLock
from aicode.errors import UsageError
from tests.reports.past import report

DAY = 86400
HOSTILE = '<img src=x onerror=alert(1)>"\x1b]0;t\x07[b]'


async def test_agents_and_workflows_add_up(recorder):
    review = ("b", "review", 5, Usage(7, 1))
    await recorder.run("verified", ("a", "implement", 10, Usage(100, 10, 0.5)), review, ago=3 * DAY, applies=1)
    await recorder.run("failed", ("a", "implement", 20, Usage(1, 1, 0.25)), ("a", "repair", 60, Usage(1, 1, 0.25)))
    await recorder.run("verified", ("a", "implement", 1, "limit"), ("b", "implement", 7, None), ("", "tests", 2, None))
    await recorder.run("cancelled", workflow="quick")
    await recorder.run("verified", ("c", "implement", 1, None), project="another")
    found = await report("--json")
    assert (found["runs"], found["success_rate"]) == (4, 2 / 3)
    assert found["agents"][0] == {
        "agent": "a",
        "steps": 4,
        "failed": 1,
        "failures": {"limit": 1},
        "runs": 2,
        "verified": 1,
        "applied": 1,
        "median_seconds": 20,
        "p90_seconds": 60,
        "input_tokens": 102,
        "output_tokens": 12,
        "cost_usd": 1,
        "cost_is_whole": False,
    }
    assert (found["agents"][1]["cost_usd"], found["agents"][1]["runs"]) == (None, 1)
    default, quick = found["workflows"]
    assert (default["statuses"], default["applied"]) == ({"verified": 2, "failed": 1}, 1)
    assert (default["median_seconds"], default["p90_seconds"], default["repairs_per_run"]) == (15, 80, 0.333)
    assert (quick["success_rate"], quick["median_seconds"]) == (None, None)
    assert sorted(sum(day.values()) for day in found["days"].values() if day) == [1, 3]
    assert "a 4 1 50% 50% 20s 60s 114 ≥$1.00" in " ".join((await report("Agents")).split())
    assert [(await report("--json", *args))["runs"] for args in (["--all"], ["--days", "2"], ["r0001"])] == [5, 3, 1]
    assert set(await report("health", "--json")) == {"made", "runs", "success_rate", "health"}


async def test_no_runs_and_mistakes_are_explained(recorder):
    assert "No runs here yet" in await report()
    await recorder.run("failed")
    for args, said in [(["agnets"], "Did you mean 'agents'"), (["last", "--all"], "for many runs"), ("ab", "one run")]:
        with pytest.raises(UsageError, match=said):
            await report(*args)


async def test_health_names_what_needs_attention(recorder):
    for _ in range(3):
        await recorder.run("failed", ("writer", "implement", 1, "no_login"), ("b", "review", 1, "crashed"))
    await recorder.run("verified", ("b", "implement", 1, None))
    await recorder.run("running")
    await rests.note_outcome(recorder.journal, recorder.plan.agents["writer"], Failure("no_login", "Log in."))
    assert [(each["status"], each["text"]) for each in (await report("--json"))["health"]] == [
        ("problem", "Of the last 4 runs with a verdict, 1 succeeded and 3 failed."),
        ("problem", "writer failed its last 3 steps (no login)."),
        ("warning", "writer is resting after a failure: Log in."),
        ("warning", "Interrupted: r0005."),
        ("note", "Verified, and not applied: r0004."),
    ]


async def test_the_config_is_audited_as_each_run_had_it(recorder):
    await recorder.run("verified")
    far = Agent("far", "openai-compatible", [], server=Server(endpoint="http://models.example/v1"))
    key = "hunter2x9"
    risky = {
        "unrestricted": True,
        "checks": [],
        "install": "always",
        "agents": {"far": far},
        "setup": [f"get --token {key}"],
    }
    recorder.plan = replace(recorder.plan, **risky)
    await recorder.run("verified")
    before, after = await report("r0001", "config"), await report("config")
    for said in ("may run any command", "no check", "no question", "far unencrypted", "secret is written into: setup"):
        assert (said in before, said in after) == (False, True), said
    assert key not in after


async def test_the_page_stands_alone_and_text_stays_text(recorder, tmp_path):
    odd = os.fsdecode(b"caf\xe9")
    await recorder.run("failed", (HOSTILE, HOSTILE, 3, None), title=HOSTILE, workflow=HOSTILE, changed_files=[odd])
    assert "\x1b" not in await report()
    await report("--html", str(page := tmp_path / "report.html"))
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), texts.append
    parser.feed(page.read_text())
    assert [tag for tag, _ in tags].count("figure") == 5
    assert not {tag for tag, _ in tags} & {"img", "script", "link"}
    assert not {name for _, attributes in tags for name, _ in attributes} & {"src", "href", "onerror"}
    assert any(text.startswith("<img src=x") for text in texts)


async def test_a_history_that_is_kept_up_equals_one_read_afresh(recorder):
    journal = recorder.journal
    first = await recorder.run("failed", ("a", "implement", 2, "limit"))
    lock, history = RunLock.take("r0002"), await History.of(journal, recorder.checkout)

    async def statuses():
        assert await history.refresh(journal)
        assert history.runs == (await History.of(journal, recorder.checkout)).runs
        assert not await history.refresh(journal)
        return [past.state.status for past in history.runs]

    await journal.save(replace(first, status="unverified"))  # the latest save, saved again
    assert await statuses() == ["unverified"]
    await recorder.run("running")
    assert await statuses() == ["unverified", "running"]
    lock.release()
    assert await statuses() == ["unverified", "interrupted"]
