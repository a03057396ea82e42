"""Which models there are, which of them are local, and whether they are ready."""

import os
import socket
import subprocess
import sys
import time

import pytest

from aicode.config.layers import Layers
from aicode.engines.agents.health import Health, examine
from aicode.engines.agents.http.addresses import ollama_url
from aicode.engines.control.candidates import candidates
from aicode.errors import UsageError
from tests.http.models import KEY, agent_of
from tests.support.isolation import NOWHERE


@pytest.mark.parametrize(
    ("value", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("box", "http://box:11434"),
        (' "box:1" ', "http://box:1"),
        (":1", "http://127.0.0.1:1"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("::1", "http://[::1]:11434"),
        ("[::]:1", "http://[::1]:1"),
        ("http://box", "http://box:80"),
        ("https://box/ollama/", "https://box:443/ollama"),
        ("box:99999", "http://box:11434"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(value, url):
    assert ollama_url(value) == url


@pytest.mark.parametrize(
    ("keys", "local"),
    [
        ({"type": "ollama"}, True),
        ({"type": "llamacpp", "endpoint": "http://[::1]:1", "api_key_env": "K"}, True),
        ({"type": "openai-compatible"}, True),
        ({"type": "ollama", "endpoint": "http://box.example", "offline": True}, True),
        ({"type": "ollama", "endpoint": "http://localhost.example"}, False),
        ({"type": "ollama", "model": "gpt-oss:120b-cloud"}, False),
        ({"type": "openai-compatible", "model": "glm:cloud"}, False),
        ({"type": "openai-compatible", "api_key_env": "K"}, False),
        ({"type": "openai-compatible", "offline": False}, False),
        ({"type": "anthropic", "model": "m", "endpoint": "http://localhost:1"}, False),
    ],
)
def test_local_means_that_the_model_runs_here(keys, local, tmp_path):
    assert agent_of(tmp_path, keys).local is local


@pytest.mark.parametrize(
    "keys", [{"endpoint": "localhost:1"}, {"endpoint": f"http://me:{KEY}@box"}, {"api_key_env": KEY}, {"model": None}]
)
def test_a_wrong_setting_is_named_without_its_value(keys, tmp_path):
    with pytest.raises(UsageError, match=rf"model\.yaml:1: agents\.model\.{next(iter(keys))}: ") as raised:
        agent_of(tmp_path, {"type": "openai", "model": "m"} | keys)
    assert KEY not in str(raised.value)


def models_among(root, config="{}", **options):
    (path := root / "config.yaml").write_text(config)
    return [name for name, each in candidates(Layers([path]), root, **options).items() if each.agent.server]


def test_chat_models_are_found_and_keys_alone_make_no_agent(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", f"0.0.0.0:{server.server_port}")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    chat = {"capabilities": ["completion"]}
    others = {"first:1b": chat, "embed:1": {"capabilities": ["embedding"]}, "far:1": chat | {"remote_host": "x"}}
    server.models = others | server.models
    assert models_among(tmp_path) == ["ollama/coder", "ollama/first:1b", "ollama/plain:7b"]
    server.requests.clear()
    config = "agents: {mine: {type: ollama, model: coder, enabled: false}}"
    assert models_among(tmp_path, config) == ["mine", "ollama/first:1b", "ollama/plain:7b"]
    assert [request["path"] for request in server.requests] == ["/api/tags"]


def test_offline_does_not_look_for_an_ollama_that_is_not_known_to_be_here(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", f"127.1:{server.server_port}")  # loopback, in a form that passes for a name
    assert models_among(tmp_path, offline=True) == models_among(tmp_path, "settings: {offline: {enabled: true}}") == []
    assert server.requests == []
    assert models_among(tmp_path) == ["ollama/coder", "ollama/plain:7b"]


def test_a_server_that_never_answers_is_given_up(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        monkeypatch.setenv("OLLAMA_HOST", f":{mute.getsockname()[1]}")
        started = time.monotonic()
        assert models_among(tmp_path) == []
        assert time.monotonic() - started < 5


def test_without_ollama_nothing_heavy_is_imported(repo):
    repo.configure(agents={}, workflows={"mine": [{"agent": "ollama/coder"}]})
    command = [sys.executable, "-X", "importtime", "-m", "aicode", "agents"]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True)
    assert "not in a running Ollama" in done.stdout
    assert not {"httpx", "http.client", "jsonschema"} & set(done.stderr.split())


@pytest.mark.parametrize(
    ("kind", "keys", "problem"),
    [
        ("ollama", {"model": "absent"}, "The model absent is not pulled"),
        pytest.param("ollama", {"endpoint": NOWHERE}, f"Ollama at {NOWHERE} is not running", id="stopped"),
        ("compatible", {"model": "absent"}, "The server has no model absent"),
        ("deepseek", {}, "DEEPSEEK_API_KEY is not set"),
    ],
)
async def test_health_names_the_problem_and_its_fix(kind, keys, problem, model):
    health = await examine(model(kind, **keys).agent, os.environ)
    assert (health.problem, bool(health.fix)) == (problem, True)


async def test_health_calls_no_model_and_no_hosted_service(model, server):
    assert await examine(model("anthropic").agent, os.environ) == Health()
    assert await examine(model("compatible", api_key_env="HANDSHAKE").agent, os.environ) == Health()
    assert server.requests == []
    assert await examine(model().agent, os.environ) == Health("0.24.0")
    assert await examine(model("llamacpp-no-tools", model="any").agent, os.environ) == Health("b1")
    assert server.chats == []
