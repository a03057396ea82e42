"""Search by meaning, with the real model, which a hub on loopback serves."""

import hashlib
import json
import os
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import msgspec
import pytest

from aicode.config.memory_options import DEFAULT_MODEL
from aicode.config.paths import cache_folder
from aicode.context.memory.memory import MemoryOptions, open_memory
from aicode.context.memory.model import Filter, Node
from aicode.context.search.models import needs_fetching
from benchmarks.memory_recall import MODEL, advice_figures, search_figures
from tests.support.project import FIX, wait_until

LOCAL = MemoryOptions(model=str(MODEL))
RETRIES, PARAPHRASE = "Failed card payments are retried with an idempotency key", "charge again after a timeout"


class _Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers))
        file = MODEL / self.path.removeprefix(f"/{DEFAULT_MODEL}/resolve/main/")
        data = file.read_bytes() if self.server.is_up and file.is_relative_to(MODEL) and file.is_file() else b""
        self.send_response(200 if data else 404)
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        data = self.do_HEAD()
        self.server.flowing.wait()
        with suppress(ConnectionError):
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hub) as server:
        server.requests, server.is_up, server.flowing = [], True, threading.Event()
        server.flowing.set()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        yield server
        server.flowing.set()
        server.shutdown()


def test_the_first_search_fetches_the_model_with_a_progress_bar_and_tells_nobody_anything(repo, hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_not_for_this")
    repo.aicode("memory", "add", RETRIES)
    terminal = repo.on_terminal("memory", "search", PARAPHRASE)
    terminal.expect("Fetching the search model █")
    terminal.expect("semantic +Failed card")
    terminal.read()
    assert all(DEFAULT_MODEL in path and "Authorization" not in headers for path, headers in hub.requests)
    hub.requests.clear()
    assert [hit["found_by"] for hit in repo.json("memory", "search", "retry payments")] == [["semantic", "keyword"]]
    assert hub.requests == []
    written = {path.relative_to(Path.home()).parts[:2] for path in Path.home().rglob("*") if path.is_file()}
    assert written == {("cache", "aicode"), ("config", "aicode"), ("data", "aicode")}


def test_with_no_hub_search_is_by_keyword_and_does_not_keep_trying(repo, hub):
    repo.aicode("memory", "add", RETRIES)
    repo.configure(settings={"offline": {"enabled": True}})
    assert "By keyword only" in repo.aicode("memory", "search", "card").stderr
    assert hub.requests == []
    repo.configure()
    hub.is_up = False
    done = repo.aicode("memory", "search", "card")
    assert ("Cannot fetch" in done.stderr, RETRIES in done.stdout) == (True, True)
    hub.requests.clear()
    hub.is_up = True
    repo.aicode("memory", "search", "card")
    assert hub.requests == []
    repo.aicode("memory", "index")
    assert repo.json("memory", "search", PARAPHRASE)[0]["text"] == RETRIES


def test_a_run_fetches_the_model_on_the_side_and_its_mistake_reaches_a_task_in_other_words(quick, hub):
    quick.script(
        implement={"write": {"broken": "AssertionError: charged twice"}, "gate": "working"},
        repair={"sh": "rm broken; echo >> calc.py", "say": "Each charge now sends an idempotency key."},
    )
    quick.start(task="Retry failed payment requests")
    wait_until(lambda: not needs_fetching(DEFAULT_MODEL))
    quick.open("working")
    quick.aicode("attach", "last")
    quick.script(implement=FIX)
    for task in ("Bill the card again when the gateway times out", "Fix the failing test", "Add a favicon"):
        quick.run("-w", "quick", task=task, code=0)
    assert ["idempotency key" in call["prompt"] for call in quick.calls("implement")] == [False, True, False, False]


def test_a_run_ends_without_waiting_for_a_stalled_download(quick, hub):
    hub.flowing.clear()
    quick.script(implement=FIX | {"gate": "working"})
    quick.start("-w", "quick")
    wait_until(lambda: len(hub.requests) > 1)
    quick.open("working")
    quick.aicode("attach", "last")
    wait_until(lambda: not quick.processes())
    assert needs_fetching(DEFAULT_MODEL)
    hub.flowing.set()
    assert quick.json("memory", "index")["nodes"] == 2


async def vectors_in(memory):
    return (await memory.store.sql("SELECT count(*) FROM vectors"))[0][0]


async def test_vectors_are_made_once_resumably_and_go_with_their_text(tmp_path):
    class Stop(Exception):
        pass

    def stop(*_):
        raise Stop

    (notes := tmp_path / "notes").mkdir()
    (notes / "a.md").write_text("# One\nApples.\n# Two\nPears.")
    async with open_memory("one", None, msgspec.structs.replace(LOCAL, notes=(str(notes),))) as memory:
        await memory.store.put(Node(id=f"n{n}", type="task", text=f"Chore number {n}") for n in range(38))
        with pytest.raises(Stop):
            await memory.embed(progress=stop)
        assert await vectors_in(memory) == 16
        totals = []
        await memory.embed(progress=lambda _, done, total: totals.append(total))
        (notes / "a.md").write_text("# One\nApples.\n# Two\nPlums.")
        await memory.embed(progress=lambda _, done, total: totals.append(total))
        assert totals == [24, 24, 1]
        await memory.forget([await memory.get("n7")])
        assert await vectors_in(memory) == 39


async def test_a_warm_search_keeps_to_its_project_and_filter_and_sees_what_others_write():
    async def found(only=Filter()):  # noqa: B008
        return [hit.node.text for hit in (await memory.search(PARAPHRASE, only, mode="semantic")).hits]

    async with open_memory("one", None, LOCAL) as memory, open_memory("one", None) as writer:
        async with open_memory("two", None, LOCAL) as other:
            await other.add(f"{RETRIES}, elsewhere", "pattern")
            await other.embed()
        await writer.add("Purple", "concept")
        assert await found() == []
        node = await writer.add(RETRIES, "pattern")
        assert (await found(), await found(Filter(types=("concept",)))) == ([RETRIES], [])
        await writer.edit(node, "Green")
        assert await found() == []


async def test_advice_is_mostly_right_and_mostly_empty_for_unrelated_tasks():
    assert [figure for figure in await advice_figures() if not figure.met] == []


async def test_hybrid_search_finds_both_paraphrases_and_rare_words():
    assert [figure for figure in await search_figures() if not figure.met] == []


def test_locate_finds_a_file_that_shares_no_word_with_the_task(repo):
    repo.configure(memory={"model": os.path.relpath(MODEL, repo.root)})
    repo.write({"a.py": "def send_email(recipient):\n    pass\n", "b.py": "def resize_image(width):\n    pass\n"})
    for _ in range(2):
        best = json.loads(repo.aicode("graph", "locate", "--semantic", "shrink photos", "--json").stdout)[0]
        assert (best["file"], best["found_by"]) == ("b.py", ["semantic"])
        [store] = (cache_folder() / "vectors").glob("*.db")
        store.write_text("not a database" * 100)
