"""Real Ollama and llama.cpp servers. Their model is far too small to be right, so only protocols are tested."""

import asyncio
import hashlib
import json
import socket
import subprocess
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psutil
import pytest
from msgspec.structs import replace

from aicode.engines.agents.ask import ask
from aicode.engines.agents.health import examine
from aicode.engines.agents.http.api import Call, Message, Query, Turn
from aicode.engines.agents.http.connection import Connection
from aicode.engines.agents.http.model import APIS
from aicode.engines.agents.http.styles import Answering, object_of
from aicode.engines.agents.http.tools import Toolbox
from aicode.engines.agents.interface import Reply, Text, Usage
from tests.agents.asking import request_in
from tests.http.models import Asker
from tests.real.conftest import RIG
from tests.rig.plain_server import serving
from tests.support.isolation import NOWHERE
from tests.support.project import wait_until

MODELS = Path(RIG or "", "models")
if not (MODELS / "model.gguf").exists():
    why = (MODELS / "skipped").read_text() if (MODELS / "skipped").exists() else "run `make test-real`"
    pytest.skip(f"No real model servers: {why}", allow_module_level=True)

CONTEXT = 2048
TURNS = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}%s<|im_end|>\n{{ end }}<|im_start|>assistant\n"
CALLS = '{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}'
TEMPLATES = {"tiny": TURNS % "", "handy": "{{ if .Tools }}{{ end }}" + TURNS % CALLS}
JINJA_WITH_TOOLS = (
    "{% for tool in tools or [] %}{{ tool.function.name }} {% endfor %}"
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}{% for c in m.tool_calls or [] %}"
    '<tool_call>{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}</tool_call>'
    "{% endfor %}<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
QUESTION = "What is the capital of France? Answer in one word."
CITY = {"type": "string", "enum": ["Paris", "Rome"]}
CAPITAL = object_of(city={"$ref": "#/$defs/city"}) | {"$defs": {"city": CITY}}
ENDLESS = {"type": "array", "items": {"const": "word"}, "minItems": 600}


class Server:
    def __init__(self, keys, process):
        self.keys, self.url, self.process = keys, keys["endpoint"], psutil.Process(process.pid)

    def workers(self):
        """Ollama runs each model in a child."""
        return self.process.children(recursive=True) if self.keys["type"] == "ollama" else [self.process]

    def get(self, path):
        return httpx.get(self.url + path, timeout=60, trust_env=False)

    def post(self, path, **content):
        return httpx.post(self.url + path, timeout=60, trust_env=False, **content).raise_for_status()

    def is_up(self):
        assert self.process.status() != psutil.STATUS_ZOMBIE, "the server has exited"
        with suppress(httpx.TransportError):
            return self.get("/v1/models").is_success
        return False


@contextmanager
def started(kind, folder, *options):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    llama = [MODELS / "llama/bin/llama-server", "--model", MODELS / "model.gguf", "--port", str(port), *options]
    llama += ["--ctx-size", str(CONTEXT), "--parallel", "1", "--threads", "1", "--offline", "--no-ui"]
    command = [MODELS / "ollama/bin/ollama", "serve"] if kind == "ollama" else llama
    env = {"HOME": str(folder), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1"}
    with (folder / f"{kind}.log").open("w") as log, subprocess.Popen(command, env=env, stdout=log, stderr=log) as child:
        server = Server({"type": kind, "model": "tiny", "endpoint": f"http://127.0.0.1:{port}"}, child)
        try:
            wait_until(server.is_up)
            yield server
        finally:
            for process in [*server.workers(), server.process]:
                with suppress(psutil.Error):
                    process.kill()  # llama.cpp can hang on SIGTERM


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    with started("ollama", tmp_path_factory.mktemp("ollama")) as server:
        weights = (MODELS / "model.gguf").read_bytes()
        digest = f"sha256:{hashlib.sha256(weights).hexdigest()}"
        server.post(f"/api/blobs/{digest}", content=weights)
        settings = {"files": {"m.gguf": digest}, "parameters": {"num_thread": 1, "stop": ["<|im_end|>"]}}
        for name, template in TEMPLATES.items():
            server.post("/api/create", json={"model": name, "template": template} | settings)
        server.post("/api/create", json={"model": "far", "from": "big", "remote_host": NOWHERE})
        yield server


@pytest.fixture(scope="module")
def llamacpp(tmp_path_factory):
    with started("llamacpp", tmp_path_factory.mktemp("llamacpp")) as server:
        yield server


@pytest.fixture(params=["ollama", "llamacpp"])
def server(request):
    return request.getfixturevalue(request.param)


def model_on(server, workspace, **keys):
    return Asker(workspace, server.keys | {"temperature": 0, "context_size": CONTEXT, "max_tokens": 200} | keys)


async def streamed(api, query, **more):
    turn = Turn()
    words = [api.read(event, turn) async for event in api.connection.events(api.chat_url, api.body(query) | more)]
    return "".join(words), turn


@pytest.fixture
def empty(workspace):
    """With nothing to read, a question is put to the model as it is."""
    (workspace / "sub").rmdir()
    return workspace


async def test_a_reply_is_streamed_and_counted(server, empty):
    done = await model_on(server, empty).ask(prompt=QUESTION, edits=False)
    assert done.outcome == Reply(done.said)
    assert "Paris" in done.said
    [usage] = done.of(Usage)
    assert (usage.input_tokens > 20, usage.output_tokens > 0, usage.cost_usd) == (True, True, 0)


async def test_a_schema_is_enforced(server, empty):
    done = await model_on(server, empty).ask(prompt="Write a poem.", edits=False, schema=CAPITAL)
    assert json.loads(done.outcome.text) in ({"city": "Paris"}, {"city": "Rome"})
    assert len(done.of(Usage)) == 1


async def test_a_model_without_tools_is_held_to_actions(server, workspace):
    async with Connection(model_on(server, workspace, max_tokens=60).agent, {}) as connection:
        api, request = APIS[connection.service.protocol](connection), request_in(workspace, schema=CAPITAL)
        assert not (await api.abilities()).tools
        query = Answering(request, Toolbox(request, None)).query([Message("user", "Write a poem.")])
        text, _ = await streamed(api, replace(query, system=""))
    assert "".join(text.split()).startswith('{"actions":[')


async def test_a_reply_cut_at_the_token_limit_is_a_failure(server, empty):
    done = await model_on(server, empty, max_tokens=3).ask(edits=False, schema=ENDLESS)
    assert "token limit, after 3." in done.outcome.message


async def test_a_full_context_ends_the_reply_and_is_not_shifted(ollama, empty):
    model = model_on(ollama, empty, context_size=512, max_tokens=2000)
    done = await model.ask(prompt="1" * 420, edits=False, schema=ENDLESS)
    assert "token limit" in done.outcome.message
    assert done.of(Usage)[0].output_tokens < 100


async def test_a_prompt_that_was_underestimated_is_refused_and_not_cut(server, empty):
    done = await model_on(server, empty).ask(prompt="1" * (CONTEXT + 500), edits=False)  # a token for each digit
    assert "too large" in done.outcome.message
    assert "exceeds the" in done.outcome.message


@pytest.mark.parametrize(("kind", "most"), [("ollama", "8,192"), ("llamacpp", "2,048")])
async def test_the_context_is_never_taken_for_more_than_it_is(kind, most, empty, request):
    model = model_on(request.getfixturevalue(kind), empty, context_size=10**6)
    assert f"for a context of {most}" in (await model.ask(prompt="word " * 10_000)).outcome.message


async def forced_call(agent, **forcing):
    """The tiny model calls a tool only when it is forced to, which aicode never does."""
    tool = {"name": "visit", "description": "Visit a city.", "parameters": object_of(city=CITY)}
    earlier = Message("assistant", calls=[Call("visit", '{"city": "Rome"}', output="Visited.")])
    query = Query("", [Message("user", "Visit Rome."), earlier, Message("user", "Visit Paris.")], [tool])
    async with Connection(agent, {}) as connection:
        api = APIS[connection.service.protocol](connection)
        assert (await api.abilities()).tools
        _, turn = await streamed(api, query, **forcing)
    return turn.message.calls[0].name, list(turn.message.calls[0].values)


async def test_ollama_sends_a_call_whole(ollama, empty):
    call = object_of(name={"const": "visit"}, arguments=object_of(city=CITY))
    assert await forced_call(model_on(ollama, empty, model="handy").agent, format=call) == ("visit", ["city"])


async def test_llama_cpp_sends_a_call_in_fragments(empty, tmp_path):
    (template := tmp_path / "tools.jinja").write_text(JINJA_WITH_TOOLS)
    with started("llamacpp", tmp_path, "--chat-template-file", template) as server:
        assert await forced_call(model_on(server, empty, max_tokens=40).agent, tool_choice="required") == (
            "visit",
            ["city"],
        )


async def while_it_speaks(server, folder, act):
    """Calls `act` with the request's task at the first word of a long reply."""
    spoke = asyncio.Event()

    async def listen(event):
        if isinstance(event, Text):
            spoke.set()

    request = request_in(folder, edits=False, schema=ENDLESS, retry_timeout=0.1)
    asking = asyncio.create_task(ask(model_on(server, folder, max_tokens=1900).agent, request, listen))
    await asyncio.wait_for(spoke.wait(), 60)
    act(asking)
    await asyncio.wait([asking])
    return asking


async def test_a_cancel_stops_the_generation(server, empty):
    await while_it_speaks(server, empty, asyncio.Task.cancel)
    before = sum(worker.cpu_times().user for worker in server.workers())
    assert "Paris" in (await model_on(server, empty).ask(prompt=QUESTION, edits=False)).said  # there is one slot
    assert sum(worker.cpu_times().user for worker in server.workers()) - before < 5


async def test_a_server_that_dies_in_mid_reply_is_a_failure(ollama, empty, tmp_path):
    with started("llamacpp", tmp_path) as llamacpp:
        for server in (ollama, llamacpp):
            asking = await while_it_speaks(server, empty, lambda _, server=server: [w.kill() for w in server.workers()])
            assert asking.result().kind == "transient"
    wait_until(lambda: not ollama.workers())


async def test_ollamas_other_api_is_refused(ollama, empty):
    done = await model_on(ollama, empty, type="openai-compatible", max_tokens=1).ask(edits=False)
    assert "`type: ollama`" in done.outcome.message


async def test_health_and_names(ollama, llamacpp, empty):
    async def health(server, model):
        return await examine(model_on(server, empty, model=model).agent, {})

    assert (await health(ollama, "Tiny")).version == "0.24.0"
    assert (await health(ollama, "absent")).problem == "The model absent is not pulled"
    assert "not a local model" in (await health(ollama, "far")).problem
    assert not (await health(llamacpp, "any name")).problem


class Registry(BaseHTTPRequestHandler):
    """Holds one model, which is nothing but a licence."""

    BLOBS = (b"{}", b"Free to use. " * 10_000)

    def do_GET(self):
        blobs = {f"sha256:{hashlib.sha256(blob).hexdigest()}": blob for blob in self.BLOBS}
        config, licence = ({"digest": digest, "size": len(blob)} for digest, blob in blobs.items())
        layers = [licence | {"mediaType": "application/vnd.ollama.image.license"}]
        manifest = json.dumps({"schemaVersion": 2, "config": config, "layers": layers}).encode()
        data = blobs.get(self.path.rpartition("/")[2], manifest)
        self.send_response(404 if "absent" in self.path else 200)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Location", f"http://127.0.0.1:{self.server.server_port}{self.path}")
        self.end_headers()
        self.wfile.write(data if self.command == "GET" else b"")

    do_HEAD = do_GET  # noqa: N815


def test_models_are_found_pulled_listed_and_removed(ollama, repo, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ollama.url.removeprefix("http://"))
    found = [agent["name"] for agent in repo.json("agents") if agent["type"] == "ollama"]
    assert found == ["ollama/handy", "ollama/tiny"]
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Registry)) as registry:
        shelf = f"127.0.0.1:{registry.server_port}/library"
        assert "0.1 MB" in repo.aicode("models", "pull", f"{shelf}/note", "--insecure").stderr
        assert "not exist" in repo.aicode("models", "pull", f"{shelf}/absent", "--insecure", code=1).stderr
    listed = {model["name"]: model["remote"] for model in repo.json("models", "list")}
    assert listed == {f"{shelf}/note:latest": False, "far:latest": True, "handy:latest": False, "tiny:latest": False}
    repo.aicode("models", "remove", f"{shelf}/note")
    assert "There is no model" in repo.aicode("models", "remove", f"{shelf}/note", code=1).stderr
