import json
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator

from aicode.app.cli import aicode
from aicode.app.mcp import research
from aicode.context.analysis.registry import ANALYSERS
from aicode.context.memory.memory import open_memory
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError
from tests.mcp.clients import tools_in

NAMES = """orchestrator_execute agentic_team_execute list_engines orchestrator_health agentic_team_health list_workflows
list_agents validate_config team_config agentic_team_validate run_status run_diff run_say run_cancel spawn_worker verify
graph_search graph_locate graph_explain graph_callers graph_path graph_impact context_store_conversation
context_store_task context_log_mistake context_store_pattern context_search context_get_relevant context_stats
web_research"""
WRITERS = """orchestrator_execute agentic_team_execute run_say run_cancel spawn_worker verify create_test_stub
context_store_conversation context_store_task context_log_mistake context_store_pattern"""
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def service():
    """A loopback server that gives `reply`, and keeps what it was asked."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append((self.path, self.rfile.read(int(self.headers.get("Content-Length", 0)))))
            self.send_response(server.reply[0])
            self.end_headers()
            self.wfile.write(json.dumps(server.reply[1]).encode())

        do_POST = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


async def test_every_tool_is_listed_with_its_types_and_whether_it_writes(calc):
    async with tools_in(calc.root) as tools:
        listed = (await tools.client.list_tools()).tools
    assert sorted(tool.name for tool in listed) == sorted([*NAMES.split(), *ANALYSERS])
    assert {tool.name for tool in listed if not tool.annotations.read_only_hint} == set(WRITERS.split())
    for tool in listed:
        for schema in (tool.input_schema, tool.output_schema):
            Draft202012Validator.check_schema(schema)
            assert schema["type"] == "object" and "$ref" not in json.dumps(schema)
        assert tool.description and not {"service", "checks", "allow", "yes"} & tool.input_schema["properties"].keys()


async def test_the_graph_follows_edits_and_pages(calc):
    async with tools_in(calc.root) as tools:
        assert (await tools("graph_search", query="double"))["symbols"][0]["id"] == "calc.py::double"
        assert (await tools("graph_locate", task="double a number"))["files"][0].endswith("calc.py")
        assert "a - b" in (await tools("graph_explain", name="add", source=True))["source"]
        assert [step["id"] for step in (await tools("graph_path", start="test_add", end="add"))["steps"]] == [
            "test_calc.py::test_add",
            "calc.py::add",
        ]
        calc.write({"many.py": "from calc import add\n" + "".join(f"def f{n}(): add(1, 2)\n" for n in range(4))})
        first = await tools("graph_callers", name="add", limit=3)
        rest = await tools("graph_callers", name="add", limit="3", offset=first["next_offset"])
        assert len({it["id"] for it in first["symbols"] + rest["symbols"]}) == rest["total"] == 5
        assert "next_offset" not in rest
        assert (await tools("graph_impact", name="add"))["tests"]["symbols"][0]["id"] == "test_calc.py::test_add"
        assert "many.py::f0" in {it["id"] for it in (await tools("graph_impact"))["changed"]["symbols"]}


async def test_a_wrong_call_says_what_to_change(calc):
    async with tools_in(calc.root) as tools:
        assert "Did you mean 'query'" in await tools.refusal("graph_search", qery="add")
        assert "`name`" in await tools.refusal("graph_callers")
        assert "<= 200" in await tools.refusal("graph_search", query="add", limit=10**6)
        assert "Did you mean 'graph_search'" in await tools.refusal("graph_serch")
        assert "not a commit" in await tools.refusal("graph_impact", since="--output=x")
        assert "max_iterations" in await tools.refusal("orchestrator_execute", task="x", max_iterations=-1)
        assert "empty" in await tools.refusal("orchestrator_execute", task=" ")
        assert "no runs yet" in await tools.refusal("run_status")


async def test_paths_stay_in_the_project_and_secrets_are_masked(calc, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/notes.py").write_text("def hidden(): pass\n")
    (calc.root / "link").symlink_to(tmp_path / "outside")
    calc.write({f"keys{n}.py": f'token = "{TOKEN}"\n' for n in range(3)})
    async with tools_in(calc.root) as tools:
        for path in ("link", "link/notes.py", "../outside", str(tmp_path / "outside")):
            assert "outside the project" in await tools.refusal("secrets_scan", path=path)
            assert "outside the project" in await tools.refusal("context_store_pattern", pattern="x", files=[path])
        assert (await tools("graph_search", query="hidden"))["symbols"] == []
        found = await tools("secrets_scan", limit=2)
        assert (len(found["findings"]), found["totals"]["findings"], found["next_offset"]) == (2, 3, 2)
        assert TOKEN not in json.dumps(found)
        for name in ANALYSERS.keys() - {"create_test_stub", "dependency_audit"}:
            assert (await tools(name))["status"]
        assert (await tools("dockerfile_analysis"))["status"] == "not-looked"


async def test_what_a_client_stores_is_found_but_is_advice_only_once_the_user_confirms_it(calc):
    task = "round the invoice totals"
    async with tools_in(calc.root) as tools:
        stored = await tools(
            "context_log_mistake", mistake=f"Floats lose cents. {TOKEN}", task=task, fix="Use Decimal."
        )
        await tools("context_store_task", task="Add tax", outcome="Done", files=["calc.py"])
        await tools("context_store_conversation", summary="We chose SQLite")
        await tools("context_store_pattern", pattern="Return early")
        (found,) = (await tools("context_search", query="cents"))["memories"]
        assert (found["id"], found["confirmed"]) == (stored["id"], False) and TOKEN not in found["text"]
        assert (await tools("context_get_relevant", task=task))["memories"] == []
        async with open_memory(Checkout.around(calc.root).project, calc.root) as memory:
            await memory.edit(await memory.get(stored["id"]))
        assert (await tools("context_get_relevant", task=task))["memories"][0]["id"] == stored["id"]
        counts = (await tools("context_stats"))["by_type"]
        assert counts == dict.fromkeys(["mistake", "task", "conversation", "pattern", "file"], 1)


async def test_research_is_off_then_cached_for_a_day_and_a_failure_is_a_failure(calc, service, monkeypatch):
    async with tools_in(calc.root) as tools:
        calc.write({".aicode/config.yaml": f"mcp: {{search_service: '{service.url}'}}"})  # not trusted
        assert "is off" in await tools.refusal("web_research", query="wal mode")
        calc.configure(mcp={"search_service": service.url})
        for service.reply, words in [
            ((403, {}), "status 403"),
            ((200, "<html>"), "did not answer as SearXNG"),
            ((200, {"results": [], "unresponsive_engines": [["brave", "timeout"]]}), "brave: timeout"),
        ]:
            assert words in await tools.refusal("web_research", query="wal mode")
        service.reply = 200, {"results": []}
        assert "found nothing" in (await tools("web_research", query="wal mode"))["markdown"]
        service.reply = 200, {"results": [{"url": "https://example.com/wal", "title": "WAL", "content": "A log."}]}
        first, second = [await tools("web_research", query=query) for query in ("wal mode", " WAL  mode")]
        assert (first["cached"], second["cached"], len(service.asked)) == (False, True, 5)
        assert "- WAL <https://example.com/wal>" in second["markdown"]
        assert parse_qs(urlsplit(service.asked[-1][0]).query) == {"q": ["wal mode"], "format": ["json"]}
        tomorrow = time.time() + research.FRESH_SECONDS + 1
        monkeypatch.setattr(time, "time", lambda: tomorrow)
        assert [(await tools("web_research", query="wal mode"))["cached"] for _ in range(2)] == [False, True]
        assert len((await tools("context_search", query="wal"))["memories"]) == 1
        calc.configure(mcp={"search_service": service.url}, settings={"offline": {"enabled": True}})
        assert "offline" in await tools.refusal("web_research", query="another")


async def test_the_audit_goes_only_where_the_config_says(calc, service):
    calc.write({"requirements.txt": "Zope.Interface==5.0\n"})
    calc.configure(mcp={"audit_service": service.url})
    service.reply = 200, {"results": [{}]}
    async with tools_in(calc.root) as tools:
        assert "no argument 'service'" in await tools.refusal("dependency_audit", service=service.url)
        assert (await tools("dependency_audit"))["status"] == "clean"
    ((path, body),) = service.asked
    query = {"package": {"ecosystem": "PyPI", "name": "zope-interface"}, "version": "5.0"}
    assert (path, json.loads(body)) == ("/v1/querybatch", {"queries": [query]})


async def test_the_setup_is_told_as_it_is(quick):
    async with tools_in(quick.root) as tools:
        agents = {it["name"]: it["available"] for it in (await tools("list_agents"))["agents"]}
        assert (agents["writer"], agents["claude"]) == (True, False)
        assert {"name": "quick", "steps": ["implement (writer)"]}.items() <= (await tools("list_workflows"))[
            "workflows"
        ][1].items()
        assert not any("problem" in it for it in (await tools("list_engines"))["engines"])
        assert (await tools("team_config"))["lead_role"] == "project_manager"
        assert (await tools("orchestrator_health"))["healthy"] and (await tools("agentic_team_validate"))["valid"]
        quick.configure(
            agentic_team={"roles": {"qa_engineer": "gemini"}}, hooks={"run_end": f"tell {TOKEN} --token abcd"}
        )
        assert (await tools("validate_config"))["valid"] and not (await tools("agentic_team_health"))["healthy"]
        assert "gemini is not installed" in (await tools("agentic_team_validate"))["problems"][0]
        config = json.loads((await tools.client.read_resource("aicode://config")).contents[0].text)["config"]
        assert config["hooks"]["run_end"] == ["tell [masked] --token [masked]"]
        quick.configure(agents={"writer": quick.agent("writer") | {"connectors": "hbu"}})
        assert "unknown connector 'hbu'" in (await tools("validate_config"))["problems"][0]
        quick.write({".aicode/config.yaml": "\nagnets: {}\n"})
        assert "config.yaml:2" in (await tools("validate_config"))["problems"][0]


def test_the_repl_calls_tools_and_toolsets_choose_them(calc):
    lines = 'tools\nhelp graph_search\ngraph_search double limit=1\ngraph_callers {"name": "add"}\nverify\n'
    done = CliRunner().invoke(aicode, ["mcp", "--toolsets", "graph", "repl", "-p", str(calc.root)], input=lines)
    assert all(text in done.stdout for text in ("graph_impact", "required", "calc.py::double", "::test_add"))
    assert "context_search" not in done.stdout and "no tool 'verify'" in done.stderr
    assert isinstance(error := CliRunner().invoke(aicode, ["mcp", "--toolsets", "grpah"]).exception, UsageError)
    assert "Did you mean 'graph'" in str(error)


def test_an_agents_server_loads_nothing_heavy_before_a_call():
    script = "import sys, aicode.context.tools.lent; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"mcp", "asyncio", "msgspec", "pydantic", "sqlite3"} & set(loaded)
