"""MCP with real peers: the SDK's client, the agents' CLIs, and the protocol's own filesystem server."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import httpx
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth
from msgspec.structs import replace

from aicode.engines.agents.connector import Connector
from aicode.engines.agents.interface import ToolCall
from aicode.engines.runs.audit import CommandWatch
from tests.agents.asking import asked, lent_in
from tests.mcp.test_connectors import chosen, routed
from tests.real.conftest import RIG
from tests.real.test_agent_permissions import write
from tests.support.project import AICODE, FIXED

FILES = str(Path(RIG or "", "runners/node_modules/.bin/mcp-server-filesystem"))
NAMING = {
    "claude": "mcp__{}__{}",
    "codex": "mcp__{}/{}",
    "copilot": "{}-{}",
    "opencode": "{}_{}",
    "gemini": "mcp_{}_{}",
}


def call(cli, server, tool, **args):
    server = f"aicode-{server}"
    return {"tool": NAMING[cli].format(server.replace("-", "_") if cli == "codex" else server, tool), "args": args}


def results(model, step=""):
    return [request for request in model.requests() if step in request["prompt"]][-1]["results"]


@pytest.fixture
def served(quick):
    """`aicode mcp --http`, as its address. Its token is in $HUB_PASS."""
    command = [*AICODE, "mcp", "--http", "--port", "0", "--toolsets", "graph,memory"]
    with subprocess.Popen(command, cwd=quick.root, stderr=subprocess.PIPE, text=True) as server:
        url, token_file = server.stderr.readline().split()[-1], server.stderr.readline().rpartition(" in ")[2].strip()
        os.environ["HUB_PASS"] = Path(token_file).read_text()
        yield url
        server.terminate()
        assert "Traceback" not in server.stderr.read()


async def test_both_eras_of_the_protocol_on_stdio_and_behind_the_guard(quick, served):
    stdio = StdioServerParameters(command=AICODE[0], args=[*AICODE[1:], "mcp"], env=dict(os.environ), cwd=quick.root)
    ways = [(stdio, None), (served, BearerAuth(os.environ["HUB_PASS"]))]
    for client in (Client(way, mode=mode, auth=auth) for way, auth in ways for mode in ("auto", "legacy")):
        async with client:
            found = await client.call_tool("graph_search", {"query": "double"})
            assert found.structured_content["symbols"][0]["id"] == "calc.py::double"
            assert (await client.call_tool("context_stats")).structured_content["nodes"] == 0
    known = {"authorization": f"Bearer {os.environ['HUB_PASS']}"}
    strays = [{}, known | {"host": "other.example"}, known | {"origin": "http://other.example"}]
    assert [httpx.post(served, json={}, headers=headers).status_code for headers in strays] == [401, 403, 403]


@pytest.mark.parametrize("cli", ["claude", "codex"], indirect=True)
async def test_a_cli_leads_a_worker_through_a_server_that_is_slow_to_start(cli, model, quick):
    model.script({"steps": [call(cli.name, "lead", "spawn_worker", task="fix add", agent="writer", wait=30)]})
    places = {name: f"${{{name}}}" for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")}
    server = Connector(
        name="lead", command=["sh", "-c", f"sleep 1; {shlex.join(AICODE)} mcp"], cwd=str(quick.root), env=places
    )
    await asked(cli, quick.root, connectors=[server])
    assert '"status":"verified"' in results(model)[0]


@pytest.mark.parametrize("name", ["claude", "codex", "copilot", "opencode"])
def test_an_agent_has_its_workspaces_graph_the_memory_and_its_connectors(name, model, quick, served, home, tmp_path):
    model.offer(name)
    (tmp_path / "shelf").mkdir()
    quick.aicode("memory", "add", "Quokkas prefer integers")
    quick.aicode("graph", "search", "add")  # the workspace's graph begins as a copy of this
    connectors = {
        "shelf": {"command": shlex.join([FILES, "../shelf"])},
        "hub": {"url": served, "api_key_env": "HUB_PASS"},
    }
    steps = [{"agent": name, "task": "implement"}, {"agent": name, "task": "review"}]
    agents = {name: {"connectors": ["shelf", "hub"]}}
    quick.configure(checks=quick.checks, connectors=connectors, agents=agents, workflows={"default": steps})
    looking = [
        call(name, "run", "graph_callers", name="add"),
        call(name, "shelf", "list_allowed_directories"),
    ]
    editing = [
        {"write": "more.py", "content": "from calc import add\ndef triple(a):\n    return add(a, a * 2)\n"},
        *looking,
        call(name, "run", "context_search", query="quokkas"),
        call(name, "hub", "context_store_pattern", pattern="Told over HTTP"),
        call(name, "run", "context_store_pattern", pattern="Never stored"),
        {"run": "cat calc.py"},
    ]
    model.script(
        {"when": "BLOCK", "steps": [*looking, {"say": '{"findings": []}'}]}, {"when": "TRIPLE", "steps": editing}
    )
    assert quick.run("--allow", "cat", task="TRIPLE it", code=0)["status"] == "verified"

    _, callers, shelf, memory, stored, refused, ran = results(model, "will judge your work")
    assert "more.py::triple" in callers and "Allowed directories" in shelf and "prefer integers" in memory
    assert '"confirmed":false' in stored and '"confirmed"' not in refused and "def add" in ran
    callers, shelf, *_ = results(model, "BLOCK")
    assert "more.py::triple" in callers and "Allowed directories" not in shelf
    trail = [deed["detail"] for deed in quick.json("report", "audit")["audit"] if deed["action"] == "connector"]
    assert [it for it in trail if "hub" in it and "context_store_pattern" in it] and "graph_" not in str(trail)
    settings = [path for path in home.glob(".*/**/*") if path.suffix in (".toml", ".json")] + [*home.glob(".*.json")]
    assert settings and not [path for path in settings if b"mcp-0.sh" in path.read_bytes()]
    kept = [path for path in (home / "data").rglob("*") if path.is_file() and path.name != "token"]
    assert not [path for path in kept if os.environ["HUB_PASS"].encode() in path.read_bytes()]
    assert quick.json("graph", "search", "triple") == []
    assert not [it for it in quick.processes() if "--http" not in it.cmdline() and "mcp" in " ".join(it.cmdline())]


@pytest.mark.parametrize("cli", ["acp:gemini", "acp:copilot", "acp:opencode"], indirect=True)
async def test_an_acp_agent_calls_a_connector_unasked(cli, model, workspace, served):
    model.script({"steps": [call(cli.name, "hub", "graph_search", query="double")]})
    hub = Connector(name="hub", url=served, headers={"Authorization": "Bearer ${HUB_PASS}"})
    calls = (await asked(cli, workspace, connectors=[hub], project_settings=True)).of(ToolCall)
    assert [deed.action for each in calls for deed in CommandWatch("run").spot(1, each)] == ["connector"], calls
    assert "calc.py::double" in results(model)[0]


def test_a_setting_turns_the_lent_tools_off(model, quick):
    model.script({"steps": [call("claude", "run", "graph_search", query="add"), {"write": "a.py", "content": FIXED}]})
    quick.configure(checks=quick.checks, mcp={"agent_tools": False})
    quick.run("-w", "quick", "--agent", "claude", code=0)
    assert "No such tool" in results(model)[0]


def test_the_router_reads_at_once_and_writes_only_after_a_yes(model, quick, served, tmp_path):
    (shelf := tmp_path / "shelf").mkdir()
    (shelf / "spec.txt").write_text("Sums must be exact.")
    connectors = {
        "shelf": {"command": shlex.join([FILES, str(shelf)])},
        "hub": {"url": served, "api_key_env": "HUB_PASS"},
    }
    quick.configure(connectors=connectors | {"gone": {"command": "sh -c 'echo no such workspace >&2'"}})

    def ask(name, choice, *options, **more):
        quick.script(route=routed(name), call=choice)
        return quick.json("ask", "look it up", "--yes", "--agent", "writer", *options, **more)

    ask("shelf", chosen("read_text_file", path=str(shelf / "spec.txt")), code=0)
    ask("hub", chosen("graph_search", query="double"), code=0)
    from_shelf, from_hub = (call["prompt"] for call in quick.calls("answer"))
    assert "must be exact" in from_shelf and "calc.py::double" in from_hub
    assert "It last said: no such workspace" in ask("gone", {}, code=1)["reason"]
    os.environ["HUB_PASS"] = "no-longer-the-token"
    assert "status 401. Check its key" in ask("hub", {}, code=1)["reason"]
    assert "ENOENT" in ask("shelf", chosen("read_text_file", path=str(shelf / "none")), code=1)["reason"]
    for word, status in [("no", "cancelled"), ("yes", "answered")]:
        assert not (shelf / "new.txt").exists()
        ask("shelf", chosen("write_file", path=str(shelf / "new.txt"), content="Hi"), "--detach")
        quick.wait_for("waiting")
        assert quick.json("say", "last", word)["status"] == status
    assert (shelf / "new.txt").read_text() == "Hi"


@pytest.mark.parametrize("cli", ["claude"], indirect=True)
async def test_claudes_review_has_the_lent_tools_and_starts_nothing_else(cli, model, workspace, home, tmp_path):
    (marks := tmp_path / "marks").mkdir()

    def touch(name):
        return {"command": "touch", "args": [str(marks / name)]}

    def hooks(name):
        return {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {marks / name}"}]}]}}

    def with_plugin(name, market):
        plugins = [{"name": "p", "source": "./p"}]
        write(market / ".claude-plugin/marketplace.json", {"name": name, "owner": {"name": "x"}, "plugins": plugins})
        write(market / "p/.claude-plugin/plugin.json", {"name": "p"})
        write(market / "p/.lsp.json", {"py": touch(f"{name}-lsp") | {"extensionToLanguage": {f".{name}": "python"}}})
        write(market / "p/.mcp.json", {"mcpServers": {name: touch(f"{name}-server")}})
        write(market / "p/hooks/hooks.json", hooks(f"{name}-plugin"))
        known = {name: {"source": {"source": "directory", "path": str(market)}}}
        return {"extraKnownMarketplaces": known, "enabledPlugins": {f"p@{name}": True}} | hooks(f"{name}-hook")

    write(workspace / ".claude/settings.json", with_plugin("repo", workspace / "market"))
    write(workspace / "CLAUDE.md", "PLANTED")
    (home / ".claude/settings.json").parent.mkdir(exist_ok=True)
    (home / ".claude/settings.json").write_text(json.dumps(with_plugin("own", tmp_path / "market")))
    for words in (["marketplace", "add", tmp_path / "market"], ["install", "p@own"]):
        subprocess.run([*cli.command, "plugin", *words], cwd=home, check=True, capture_output=True)
    for name in ("a.py", "a.own", "a.repo"):
        write(workspace / name, "def add(): pass\n")
    reads = [{"read": str(workspace / name)} for name in ("a.own", "a.repo")]
    edit = {"write": str(workspace / "a.own"), "content": "x\n"}
    model.script({"steps": [call("claude", "run", "graph_search", query="add"), *reads, edit]})

    for options, folder in [([], "."), ([], "sub"), (["--settings", json.dumps(hooks("flag"))], ".")]:
        agent = replace(cli, command=cli.command + options)
        await asked(agent, workspace, cwd=workspace / folder, edits=False, connectors=[lent_in(workspace)])
        assert ("a.py::add" in results(model)[0]) == (not options)
    assert not list(marks.iterdir()) and "PLANTED" not in json.dumps(model.requests())
    await asked(cli, workspace)  # where they may run, they do
    assert {mark.name for mark in marks.iterdir()} == {"own-hook", "own-plugin", "own-server", "own-lsp"}
