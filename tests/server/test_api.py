"""The API as a client uses it, on a real socket."""

import asyncio
import json
import os
import re
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from aicode.app.server import runs
from tests.server.served import OWNER
from tests.support.project import FIX, FIXED, wait_until

TASK = {"task": "fix add", "workflow": "quick", "agent": "writer"}
NOBODY = {"authorization": ""}


def events_in(text):
    return [dict(line.split(": ", 1) for line in block.split("\n")) for block in text.strip().split("\n\n")]


async def test_a_run_is_started_followed_read_and_followed_up(api, quick):
    odd = os.fsdecode(b"caf\xe9.txt")
    quick.script(implement=FIX | {"sh": "echo hello > \"$(printf 'caf\\351.txt')\""}, follow_up={"write": {"b.py": ""}})
    started = await api.post("/runs", json=TASK)
    run = started.headers["location"]
    assert (started.status_code, run) == (202, f"/runs/{started.json()['id']}")
    *events, end = events_in((await api.get(f"{run}/events")).text)
    assert (end["event"], json.loads(end["data"])["status"]) == ("end", "verified")
    assert {"started", "prompt", "ended"} <= {json.loads(each["data"])["event"]["type"] for each in events}
    rest = await api.get(f"{run}/events", headers={"last-event-id": events[2]["id"]})
    assert events_in(rest.text) == [*events[3:], end]
    diff = (await api.get("/runs/last/diff")).json()
    assert diff["files"] == [odd, "calc.py"]
    assert f"+{FIXED.splitlines()[1]}" in diff["patch"]

    assert (await api.post(f"{run}/say", json={"text": "add b"})).status_code == 202
    await api.get(f"{run}/events")
    assert (await api.get(run)).json()["changed_files"] == ["b.py", odd, "calc.py"]
    assert [each["status"] for each in (await api.get("/runs")).json()] == ["verified"]
    assert (await api.get("/runs?offset=1")).json() == []


async def test_events_arrive_live_and_a_cancel_ends_them(api, quick, monkeypatch):
    monkeypatch.setattr(runs, "MOST_RUNS", 1)
    quick.script(implement=FIX | {"gate": "working"})
    await api.post("/runs", json=TASK)
    async with api.stream("GET", "/runs/last/events"):
        pass
    await asyncio.to_thread(wait_until, lambda: not api.guard._open)  # one that is dropped gives up its place
    async with api.stream("GET", "/runs/last/events") as stream:
        lines = stream.aiter_lines()
        while '"prompt"' not in await anext(lines):
            pass
        await asyncio.to_thread(quick.reach, "working")
        assert (await api.post("/runs", json=TASK)).status_code == 429
        assert "orchestrator_active_agents 1.0" in (await api.get("/metrics")).text
        assert (await api.post("/runs/last/cancel")).json()["status"] == "cancelled"
        assert "event: end" in [line async for line in lines]
    assert not quick.processes()


async def test_mistakes_get_their_cause_and_start_nothing(api, quick):
    headers = {"content-type": "application/json"}
    for body, status, said in [
        ('{"task": "x", "workflow": "quik"}', 400, "Did you mean 'quick'"),
        ('{"task": "x", "chek": []}', 422, "body.chek: Extra inputs"),
        ('{"task": "x", "budget": NaN}', 422, "finite"),
        ('{"task": "\\ud800"}', 400, "not UTF-8"),
        ('{"task": ', 422, "JSON decode error"),
        ("{}", 400, "There is no task"),
        ('{"task": "x", "agent": "writer", "checks": ["a\\u0000"]}', 422, "checks"),
    ]:
        reply = await api.post("/runs", content=body, headers=headers)
        assert (reply.status_code, said in reply.json()["detail"]) == (status, True), reply.text
    assert "Content-Type" in (await api.post("/runs", data=TASK)).json()["detail"]
    quick.commit({".aicode/config.yaml": "checks: [{run: 'true'}]"})
    refused = await api.post("/runs", json=TASK)
    assert (refused.status_code, "aicode trust" in refused.text) == (403, True)
    assert [(await api.get(f"/runs/{tail}")).status_code for tail in ("last", "zz/events", "%00/diff")] == [404] * 3


async def test_the_graph_answers_for_the_files_as_they_are_now(api, quick):
    async def names(path, **params):
        return [each["name"] for each in (await api.get(f"/graph/{path}", params=params)).json()]

    assert await names("search", q="double", kind="function") == ["double"]
    quick.write({"use.py": "from calc import add\ndef total(): add(1, 2)\ndef double(): ..."})
    assert (await names("callers", name="add"), await names("callees", name="total")) == (["total"], ["add"])
    assert await names("path", start="total", end="add") == ["total", "add"]
    assert (await api.get("/graph/locate?q=total")).json()[0]["file"] == "use.py"
    assert (await api.get("/graph/explain?name=total")).json()["outgoing_total"] == 1
    assert "total" in [each["name"] for each in (await api.get("/graph/impact?name=add")).json()["dependents"]]
    assert (await api.get("/graph/stats")).json()["files"] == 2
    assert len((await api.get("/graph/explain?name=double")).json()["candidates"]) == 2
    for query in ("search?q=a&kind=funtion", "impact?since=--output=x", "explain?name=%00"):
        assert (await api.get(f"/graph/{query}")).status_code == 400, query
    assert (await api.get("/graph/impact?since=%00")).status_code == 422
    assert not Path(quick.root, "x").exists()


async def test_a_memory_is_added_found_and_forgotten(api):
    added = (await api.post("/memory", json={"text": "Round money late", "files": ["calc.py"]})).json()
    assert [hit["id"] for hit in (await api.get("/memory/search?q=money")).json()["hits"]] == [added["id"]]
    assert (await api.get("/memory/search?type=mistake")).json()["hits"] == []
    assert (await api.get(f"/memory/{added['id']}")).json()["files"] == ["calc.py"]
    assert (await api.get("/memory/stats")).json()["by_type"]["concept"] == 1
    assert (await api.post("/memory", json={"text": "x", "files": ["../outside"]})).status_code == 400
    assert (await api.delete(f"/memory/{added['id']}")).status_code == 200
    assert (await api.get(f"/memory/{added['id']}")).status_code == 404


async def test_mcp_is_on_the_same_port(api):
    async with (
        httpx2.AsyncClient(headers=OWNER, trust_env=False, verify=False) as http,
        Client(streamable_http_client(str(api.base_url.join("/mcp")), http_client=http)) as client,
    ):
        found = await client.call_tool("graph_search", {"query": "double"})
    assert not found.is_error
    assert "calc.py" in found.content[0].text


async def test_only_the_probes_are_open_and_they_name_no_path(api):
    paths = (await api.get("/openapi.json")).json()["paths"]
    calls = [(method, re.sub(r"{\w+}", "x", path)) for path, methods in paths.items() for method in methods]
    calls += [("get", path) for path in ("/", "/openapi.json", "/static/js/textual.js", "/ws", "/mcp", "/other")]
    replies = {path: await api.request(method, path, headers=NOBODY) for method, path in calls}
    assert {path: reply.status_code for path, reply in replies.items() if reply.status_code != 401} == {
        "/health": 200,
        "/ready": 200,
    }
    Path(os.environ["XDG_DATA_HOME"], "aicode/journal.db").write_text("not a database, but long enough to be read")
    unready = await api.get("/ready", headers=NOBODY)
    assert (unready.status_code, "/" in unready.text) == (503, False)
