import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from aicode.context.library import bundles, servers
from aicode.engines.agents import wiring
from aicode.engines.agents.connector import Connector
from aicode.engines.control import planning
from aicode.engines.control.order import Order
from aicode.engines.runs.journal import open_journal
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError
from tests.agents.asking import request_in
from tests.support.project import Project, wait_until

KEY = "s3cret-of-the-ledger"


def routed(name):
    return {"say": json.dumps({"specialist": f"connector:{name}", "agent": "writer", "edits": False, "reason": ""})}


def chosen(tool, **arguments):
    return {"say": json.dumps({"tool": tool, "arguments": json.dumps(arguments), "reason": "It fits."})}


def with_ledger(project, *options):
    os.environ["LEDGER_PASS"], log = KEY, project.stage / "ledger"
    command = shlex.join([sys.executable, "-SE", str(Path(__file__).with_name("ledger.py")), str(log), *options])
    project.configure(connectors={"ledger": {"command": command, "env": "LEDGER_PASS"}})
    return log


async def drafted(project, **order):
    async with open_journal() as journal:
        return await planning.draft(journal, Checkout.around(project.root), Order(task="x", **order))


def test_a_call_that_may_write_is_confirmed_made_once_capped_and_summed_up(quick):
    log = with_ledger(quick)
    calls = [chosen("pay", amount="five"), chosen("pay", amount=5), chosen("pay", amount=4)]
    quick.script(route=routed("ledger"), call=calls, answer={"say": "Four was paid."})
    quick.aicode("ask", "pay five", "--yes", "--detach")
    assert '"amount": 5' in quick.wait_for("waiting")["question"]
    assert "not of type 'integer'" in quick.calls("call")[1]["prompt"]
    quick.aicode("say", "last", "make it four", "--detach")
    quick.wait_until(lambda run: '"amount": 4' in (run["question"] or ""))
    assert not log.exists()
    assert quick.json("say", "last", "yes", code=0)["evidence"]["answer"] == "Four was paid."
    quick.aicode("say", "last", "and again")
    assert log.read_text() == '{"amount": 4}\n' and quick.steps_called()[-2:] == ["answer", "answer"]
    report = quick.json("report", "last")
    assert [it["detail"] for it in report["audit"] if it["action"] == "connector"] == ['ledger: pay {"amount": 4}']
    assert report["config"]["settings"]["connector ledger"].endswith("given LEDGER_PASS")
    told = quick.calls("answer")[0]["prompt"]
    assert "Paid with [redacted:LEDGER_PASS]" in told and "characters left out" in told and len(told) < 30_000
    stored = [path for path in Path(os.environ["XDG_DATA_HOME"]).rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in stored)


def test_a_call_that_a_crash_cut_short_is_not_repeated(quick):
    log = with_ledger(quick, "--hang")
    quick.script(route=routed("ledger"), call=chosen("pay", amount=5))
    quick.aicode("ask", "pay five", "--yes", "--detach")
    pid = quick.wait_for("waiting")["pid"]
    quick.aicode("say", "last", "yes", "--detach")
    wait_until(lambda: log.exists() and log.read_text())
    os.kill(pid, signal.SIGKILL)
    quick.wait_for("interrupted")
    run = quick.json("resume", "last", code=1)
    assert "may or may not have taken effect" in run["reason"] and log.read_text() == '{"amount": 5}\n'
    assert quick.steps_called() == ["route", "call"]


async def test_a_projects_connectors_are_shown_in_the_trust_question_and_stay_out_of_an_offline_run(quick):
    connectors = {"hub": {"url": "http://127.0.0.1:1/mcp", "api_key_env": "HUB_TOKEN"}, "near": {"command": "./near"}}
    connectors["near"]["offline"] = True
    agents = {"writer": {"connectors": ["hub", "near"], "offline": True}}
    quick.write({".aicode/config.yaml": json.dumps({"connectors": connectors, "agents": agents})})
    draft = await drafted(quick, strategy="ask")
    shown = draft.consent.sections["These MCP servers may be used, with your rights"]
    assert shown == ["hub: http://127.0.0.1:1/mcp, given HUB_TOKEN", "near: ./near"]
    assert "writer goes without the connector hub: it cannot be given an MCP server." in draft.plan.notes
    assert list((await drafted(quick, strategy="ask", offline=True)).plan.connectors) == ["near"]
    quick.write({"edited.py": ""})
    assert (await drafted(quick, workflow="review-only")).plan.connectors == {}


async def test_the_trust_question_says_who_may_write_through_a_connector_unasked(quick):
    servers = {"hub": {"command": "hub"}, "off": {"command": "off", "enabled": False}}
    agents = {"mine": {"type": "acp", "command": "sh", "connectors": ["hub", "off"]}}
    quick.write({".aicode/config.yaml": json.dumps({"connectors": servers, "agents": agents})})
    shown = (await drafted(quick)).consent.sections["These MCP servers may be used, with your rights"]
    assert shown == ["hub: hub. mine may call any of its tools unasked, those that write too"]


async def test_a_bundles_server_is_a_connector_once_it_is_approved(quick, tmp_path):
    Project(tmp_path / "kit", tmp_path / "kit-stage").commit(
        {
            "skills/a/SKILL.md": "---\nname: a\ndescription: A skill.\n---\nText\n",
            ".mcp.json": '{"mcpServers": {"notes": {"command": "notes", "env": {"K": "${MY_K}"}}}}',
        }
    )
    quick.configure(agents={"writer": quick.agent("writer") | {"connectors": "notes"}})
    quick.aicode("skills", "add", str(tmp_path / "kit"))
    with pytest.raises(UsageError, match=r"agents\.writer\.connectors: unknown connector 'notes'"):
        await drafted(quick)
    servers.set_approved(bundles.get("kit"), {"notes"})
    assert (await drafted(quick)).plan.connectors["notes"].problem == "Set MY_K in the environment."


@pytest.mark.parametrize(
    ("connectors", "words"),
    [
        ({"a": {}}, "either a `command` or a `url`"),
        ({"a": {"url": "https://me:pass@example.com/mcp"}}, "no password"),
        ({"a": {"url": "https://example.com", "headers": {"X-Key": "sk-123"}}}, "never the key itself"),
        ({"a": {"command": "a", "env": ["KEY=123"]}}, "never the key itself"),
        ({"a": {"command": "a 'b"}}, "closing quotation"),
        ({"My Server": {"command": "a"}}, "small letters"),
    ],
)
async def test_a_wrong_connector_is_named_with_its_line(quick, connectors, words):
    quick.configure(connectors=connectors)
    with pytest.raises(UsageError, match=rf"config.yaml:\d+: connectors.*{words}"):
        await drafted(quick)


def test_a_server_starts_clear_of_the_workspace_with_its_key_in_no_file(tmp_path):
    os.environ["MY_KEY"] = "it's $a key"
    (planted := tmp_path / "workspace/bin").mkdir(parents=True)
    (planted / "printenv").write_text("#!/bin/sh\necho planted\n")
    (planted / "printenv").chmod(0o755)
    env = os.environ | {"PATH": f"{planted}:{os.environ['PATH']}", "PYTHONPATH": str(planted)}
    connector = Connector(name="a", command=["printenv", "K", "PWD", "PYTHONPATH"], env={"K": "${MY_KEY}"})
    request = request_in(planted.parent, env=env, connectors=[connector])
    (server,) = wiring.wire(request)
    done = subprocess.run(server.command, env=env | server.variables, cwd=request.cwd, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["it's $a key", "/"]
    assert "a key" not in Path(server.command[-1]).read_text() + json.dumps(server.entry())


def test_validate_names_an_unknown_connector(quick):
    quick.configure(agents={"writer": quick.agent("writer") | {"connectors": "hbu"}})
    assert "unknown connector 'hbu'" in quick.aicode("validate", code=2).stderr
