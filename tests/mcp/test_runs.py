import asyncio
import json
import os
from pathlib import Path

import pytest

from aicode.engines.control import planning
from aicode.engines.control.order import Order
from aicode.engines.runs.journal import open_journal
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError
from tests.mcp.clients import tools_in
from tests.reports.past import report
from tests.support.project import BREAKS_DOUBLE, FIX, FIXED, TESTS, Project, wait_until


async def trust(project):
    async with open_journal() as journal:
        checkout = Checkout.around(project.root)
        await planning.grant(journal, checkout, planning.whole_consent(checkout, []))


async def test_a_long_run_gives_its_id_and_progress_and_can_be_steered_read_and_cancelled(quick, tmp_path):
    quick.script(implement=FIX | {"gate": "working"}, follow_up={"gate": "again"})
    quick.configure(checks=quick.checks, mcp={"max_runs": 1})
    heard = []

    async def progress(_, __, message):
        heard.append(message)
        if "implement · writer" in message:
            quick.open("working")

    async with tools_in(quick.root) as tools:
        run = (started := await tools("spawn_worker", task="fix add"))["id"]
        assert started["status"] == "running" and "run_status" in started["next"]
        assert "`mcp.max_runs`" in await tools.refusal("orchestrator_execute", task="another")
        ended = await tools("run_status", run=run, wait=60, progress=progress)
        assert (ended["status"], ended["changed_files"]) == ("verified", ["calc.py"])
        assert f"Run {run}: implement · writer" in heard
        assert "+    return a + b" in (await tools("run_diff", run=run))["patch"] and quick.read("calc.py") != FIXED
        assert [it.uri for it in (await tools.client.list_resources()).resources][1:] == [f"aicode://runs/{run}"]
        assert "verified" in (await tools.client.read_resource(f"aicode://runs/{run}")).contents[0].text
        await tools("run_say", run=run, message="Add a docstring")
        await asyncio.to_thread(quick.reach, "again")
        assert "Add a docstring" in quick.calls("follow-up")[0]["prompt"]
        other = Project(tmp_path / "other", tmp_path / "other-stage")
        async with tools_in(other.root) as strangers:
            assert "another project" in await strangers.refusal("run_cancel", run=run)
        assert (await tools("run_cancel", run=run))["status"] == "cancelled"
    trail = (await report(run, "audit", "--json"))["audit"]
    assert [deed["action"] for deed in trail if deed["via"] == "mcp"] == ["cancel", "resume", "say", "start"]
    assert {deed["via"] for deed in trail} == {"mcp", "run"}


async def test_a_secret_in_a_task_is_not_passed_on_and_a_revoked_projects_run_is_not_followed_up(quick, tmp_path):
    quick.commit({".aicode/config.yaml": json.dumps({"hooks": {"run_start": f"cat >> {tmp_path}/events"}})})
    await trust(quick)
    async with tools_in(quick.root) as tools, open_journal() as journal:
        run = (await tools("spawn_worker", task="log in with --token sesame", wait=60))["id"]
        events = await asyncio.to_thread(wait_until, (tmp_path / "events").read_text)
        for told in (
            events,
            await tools.client.list_resources(),
            await tools.client.read_resource(f"aicode://runs/{run}"),
        ):
            assert "--token" in str(told) and "sesame" not in str(told)
        await journal.forget(Checkout.around(quick.root).project, "trust")
        assert "aicode trust" in await tools.refusal("run_say", run=run, message="Once more")


async def test_a_client_cannot_give_the_users_consent(quick, home):
    (home / "bin/claude").write_text("#!/bin/sh\n")
    (home / "bin/claude").chmod(0o755)
    async with tools_in(quick.root) as tools:
        assert "has not approved claude" in await tools.refusal("spawn_worker", task="fix add", agent="claude")
        steps = [{"task": "approve"}, {"agent": "writer", "task": "implement"}]
        quick.write({".aicode/config.yaml": json.dumps({"workflows": {"careful": steps}})})
        for tool in ("orchestrator_execute", "agentic_team_execute", "spawn_worker"):
            assert "aicode trust" in await tools.refusal(tool, task="fix add", agent="writer")
        assert "aicode trust" in await tools.refusal("verify")
        await trust(quick)
        run = await tools("orchestrator_execute", task="fix add", workflow="careful")
        assert run["status"] == "waiting" and "Only the user" in run["next"]
        assert "Only the user" in await tools.refusal("run_say", run=run["id"], message="yes")
        assert quick.calls() == []


async def test_verify_judges_the_checkouts_own_change_with_no_agent(quick):
    async with tools_in(quick.root) as tools:
        assert "nothing to verify" in await tools.refusal("verify")
        quick.write({"calc.py": FIXED})
        assert (await tools("verify"))["status"] == "verified"
        quick.commit({"broken": ""})
        broken = await tools("verify", base="HEAD~")
        assert (broken["status"], broken["reason"], quick.calls()) == ("failed", "the change breaks tests", [])


async def test_runs_within_runs_inherit_trust_and_are_limited_in_depth_and_number(quick):
    quick.script(implement={"gate": "working"})
    quick.commit({".aicode/config.yaml": "mcp: {max_depth: 1, max_runs: 1}"})
    await trust(quick)

    async def started_by(tools):
        run = (await tools("spawn_worker", task="lead"))["id"]
        while not (calls := [call for call in quick.calls() if call["run"] == run]):
            await asyncio.sleep(0.02)
        return run, Path(calls[0]["cwd"])

    async with tools_in(quick.root) as tools:
        leader, workspace = await started_by(tools)
        await tools("context_store_pattern", pattern="Return early")
    async with tools_in(workspace) as tools:  # as under a CLI that strips its servers' environment
        assert (await tools("context_search", query="early"))["memories"]
        assert "another project" in await tools.refusal("run_cancel", run=leader)
        _, inner = await started_by(tools)
    async with tools_in(inner) as tools:
        assert "`mcp.max_depth`" in await tools.refusal("spawn_worker", task="deeper")
    os.environ["AICODE_RUN"] = leader
    async with open_journal() as journal:
        with pytest.raises(UsageError, match=f"Run {leader} has led to 1 run"):
            await planning.draft(journal, Checkout.around(quick.root), Order(task="one more"))


async def test_what_is_started_within_an_offline_run_is_offline(quick):
    agents = {"hosted": quick.agent("hosted"), "writer": quick.agent("writer") | {"offline": True}}
    quick.configure(agents=agents, checks=quick.checks, mcp={"search_service": "http://127.0.0.1:1"})
    os.environ["AICODE_RUN"] = quick.run("--offline", "-w", "quick", code=0)["id"]
    async with tools_in(quick.root) as tools:
        assert "not marked `offline`" in await tools.refusal("spawn_worker", task="help", agent="hosted")
        assert "chosen to be offline" in await tools.refusal("web_research", query="help")


async def test_verify_is_not_fooled_by_a_weakened_test(calc):
    calc.write({"calc.py": BREAKS_DOUBLE, "test_calc.py": TESTS.replace("== 8", "== 12")})
    await trust(calc)
    async with tools_in(calc.root) as tools:
        run = await tools("verify")
    assert run["status"] == "unverified" and "with the original tests" in run["reason"]
