"""Whole runs and `aicode models`, through the command line."""

import json
import os
from pathlib import Path

import pytest

from tests.http.models import FIX, KEY, VERDICT, say, use
from tests.rig.plain_server import PlainServer, serving
from tests.support.isolation import NOWHERE
from tests.support.project import contents

APPROVE = say({"findings": []})


@pytest.fixture
def ollama(server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    return server


@pytest.mark.parametrize("name", ["coder", "plain:7b"])
def test_a_model_that_was_found_fixes_the_bug(name, calc, ollama):
    ollama.script(use("check"), use("read", path="calc.py"), FIX, say(), APPROVE)
    run = calc.run("--agent", f"ollama/{name}", code=0)
    assert (run["status"], run["changed_files"], run["cost_usd"]) == ("verified", ["calc.py"], 0)
    assert "test_add" in ollama.chats[1]["messages"][-1]["content"]
    assert ("tools" in ollama.chats[0]) == (name == "coder")


def test_a_plain_model_reviews_the_users_change(quick, server):
    quick.configure(agents={"judge": {"type": "llamacpp", "endpoint": server.url, "tools": False}}, checks=[])
    quick.write({"calc.py": "def add(a, b):\n    return b + a\n"})
    server.script(say(VERDICT))
    done = quick.aicode("run", "-w", "review-only", "--yes")
    assert "A remark." in done.stdout + done.stderr
    assert "+    return b + a" in server.chats[0]["messages"][1]["content"]


def test_a_model_that_was_found_comes_after_every_other_agent(quick, ollama):
    quick.configure(agents={"writer": quick.agent("writer")}, checks=quick.checks)
    assert {step["agent"] for step in quick.run(code=0)["steps"]} <= {"writer", "", None}
    assert ollama.chats == []


def test_a_model_that_was_found_writes_commit_messages_and_answers_the_doctor(quick, ollama):
    quick.write({"new.py": ""})
    quick.git("add", "new.py")
    ollama.script(say("Add new.py"))
    assert quick.json("commit-message", "--yes", code=0) == {"agent": "ollama/coder", "message": "Add new.py"}
    findings = {finding["name"]: finding for finding in quick.json("doctor", "--live")["findings"]}
    assert findings["ollama/plain:7b"]["detail"].startswith("0.24.0, answered in")


def test_offline_opens_no_other_connection(quick, ollama, home, monkeypatch):
    (home / "sitecustomize.py").write_text(
        "import sys\n"
        "def note(event, args):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo'):\n"
        f"        with open({str(home / 'connections')!r}, 'a') as file:\n"
        "            print(*(args[1] if event == 'socket.connect' else args)[:2], file=file)\n"
        "sys.addaudithook(note)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(home))
    with serving(PlainServer()) as hosted:
        cloud = {"type": "openai", "model": "m", "endpoint": hosted.url, "api_key_env": "HANDSHAKE"}
        quick.configure(agents={"cloud": cloud}, checks=quick.checks)
        ollama.script(FIX, say(), APPROVE)
        assert quick.run("--offline", code=0)["status"] == "verified"
    assert set((home / "connections").read_text().splitlines()) == {f"127.0.0.1 {ollama.server_port}"}


def test_a_key_is_never_stored_whatever_its_variable_is_called(quick, server):
    cloud = {"type": "anthropic", "model": "m", "endpoint": server.url, "api_key_env": "HANDSHAKE"}
    quick.configure(agents={"cloud": cloud | {"price": {"input": 1000, "output": 0}}}, checks=["echo $HANDSHAKE"])
    server.script(FIX, say(f"It is {KEY}."))
    assert quick.run("-w", "quick", task=f"fix add for {KEY}", code=0)["cost_usd"] == pytest.approx(0.2)
    quick.aicode("say", "last", f"and mind {KEY}", code=None)
    assert KEY in json.dumps(server.chats[0])
    assert "It is [redacted:HANDSHAKE]" in json.dumps(server.chats[-1])
    assert KEY not in repr(contents(Path(os.environ["XDG_DATA_HOME"])))


def test_models_are_pulled_listed_and_removed(repo, server):
    at = ("--endpoint", server.url)
    terminal = repo.on_terminal("models", "pull", "new:1b", *at)
    for shown in ("pulling manifest", "2.0 MB", "50%", "100%", "Pulled new:1b."):
        terminal.expect_exact(shown)
    assert repo.json("models", "remove", "coder", *at, code=0) == {"removed": "coder"}
    assert [model["name"] for model in repo.json("models", "list", *at, code=0)] == ["plain:7b", "new:1b"]
    assert "There is no model coder" in repo.aicode("models", "remove", "coder", *at, code=1).stderr


@pytest.mark.parametrize(
    ("events", "words"),
    [([{"error": "file does\x1b]0;x\x07 not exist"}], "file does not exist"), ([], "The download stopped")],
)
def test_a_pull_that_fails_says_so(events, words, repo, ollama):
    ollama.script({"events": events})
    done = repo.aicode("models", "pull", "new", "--json", code=1)
    assert (words in done.stderr, done.stdout) == (True, "")


def test_status_and_list_cover_the_configured_servers(repo, server):
    far = {"type": "groq", "model": "m", "endpoint": NOWHERE}
    repo.configure(agents={"mine": {"type": "localai", "endpoint": server.url}, "far": far})
    server.models = {"a\x1b[31mb": {}}
    assert [(row["name"], row["problem"]) for row in repo.json("models", "status", code=0)] == [
        ("ollama", f"Ollama at {NOWHERE} is not running"),
        ("mine", None),
        ("far", "GROQ_API_KEY is not set"),
    ]
    done = repo.aicode("models", "list")
    assert done.stdout.split() == ["MODEL", "SIZE", "SERVER", "ab", server.url]
    assert "ollama serve" in done.stderr
