"""The client side of the Agent Client Protocol, against a scripted agent on the SDK."""

import asyncio
import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from aicode.engines.agents import watchdog
from aicode.engines.agents.ask import ask
from aicode.engines.agents.conversations import tied
from aicode.engines.agents.health import Health, examine
from aicode.engines.agents.interface import Agent, Refused, Reply, ToolCall, ToolResult, Usage
from aicode.engines.processes import tree
from tests.agents.asking import asked, is_alive, pid_in, request_in

AGENT = Agent("scripted", "acp", [sys.executable, str(Path(__file__).with_name("acp_agent.py"))])
YES, NO = "allow_once", "reject_once"


async def played(root, *steps, agent=AGENT, **fields):
    return await asked(agent, root, prompt=json.dumps(steps), **fields)


def results(result):
    assert isinstance(result.outcome, Reply), result.outcome
    return json.loads(result.outcome.text)


def touching(kind, *paths):
    return ["ask", {"kind": kind, "title": "Touch", "locations": [{"path": path} for path in paths]}]


def running(command, **more):
    return ["ask", {"kind": "execute", "title": "check", "rawInput": {"command": command, **more}}]


@pytest.fixture
def root(tmp_path):
    (root := tmp_path / "root").joinpath(".git").mkdir(parents=True)
    (tmp_path / "secret").write_text("apricot")
    (root / "up").symlink_to(tmp_path)
    (root / "a.txt").write_text("1\n2\n3\n")
    return root


async def test_an_editing_step_follows_the_policy(root):
    covered = [touching("edit", "a.txt"), touching("read", str(root / "a.txt")), running("check -q")]
    covered += [running(["check", "a b"]), ["ask", {"kind": "execute", "title": "check"}]]
    others = [touching("edit", "up/secret"), touching("move", "a.txt", "../b"), touching("delete", ".git/HEAD")]
    others += [touching("edit"), touching("fetch"), running("check; other"), running("check", cwd="/"), running(None)]

    result = await played(root, *covered, *others, commands=["check"])

    assert results(result) == [YES] * len(covered) + [NO] * len(others)
    assert result.of(Refused) == [Refused("check; other"), Refused("check")]
    assert [call.id for call in result.of(ToolCall)] == [done.id for done in result.of(ToolResult)]
    assert [done.ok for done in result.of(ToolResult)] == [answer == YES for answer in results(result)]


async def test_unrestricted_covers_everything(root):
    assert results(await played(root, running("other"), touching("edit", "/x"), unrestricted=True)) == [YES, YES]


async def test_nobody_can_let_a_review_write(root):
    async def permit(question):
        return True

    steps = [touching("read", "a.txt"), touching("fetch"), touching("edit", "a.txt"), running("check")]
    steps += [touching("other"), touching("switch_mode"), ["write", "b.txt"]]
    result = await played(root, *steps, edits=False, unrestricted=True, commands=["check"], permit=permit)
    assert results(result) == [YES, YES, NO, NO, NO, NO, "error"]
    assert not result.of(Refused) and not (root / "b.txt").exists()


async def test_waiting_for_the_user_is_neither_silence_nor_overtime(root, monkeypatch):
    now, shown = 0, asyncio.Event()
    monkeypatch.setattr(watchdog, "time", SimpleNamespace(monotonic=lambda: now))

    async def watch(event):
        if isinstance(event, ToolCall):
            shown.set()

    async def permit(question):
        nonlocal now
        await shown.wait()
        now += 2 * AGENT.timeout
        return question == "other"

    request = request_in(root, prompt=json.dumps([running("other")]), permit=permit)
    assert await ask(AGENT, request, watch) == Reply(json.dumps([YES]))


async def test_file_requests_stay_inside_the_workspace(root, tmp_path):
    os.mkfifo(root / "pipe")
    (root / "loop").symlink_to("loop")
    fine = [["read", str(root / "a.txt"), 2, 1], ["write", str(root / "new/b.txt")], ["read", "new/b.txt"]]
    paths = ["../secret", "up/secret", str(tmp_path / "secret"), ".git/config", ".GIT/x", "loop/../up/secret", "pipe"]
    barred = [[action, path] for action in ("read", "write") for path in [*paths, "new", "a\0"]]

    result = await played(root, *fine, ["read", "missing"], *barred, unrestricted=True)

    assert results(result) == ["2\n", "written", "é\r\n"] + ["error"] * (1 + len(barred))
    assert (tmp_path / "secret").read_text() == "apricot" and not any((root / ".git").iterdir())


async def test_a_session_is_resumed_without_replaying_or_recounting_it(root):
    def cost(amount):
        spent = {"amount": amount, "currency": "USD"}
        return ["update", {"sessionUpdate": "usage_update", "used": 1, "size": 9, "cost": spent}]

    tokens = [
        "update",
        {"sessionUpdate": "token_usage", "usage": {"totalTokens": 7, "inputTokens": 5, "outputTokens": 2}},
    ]
    first = await played(root, ["value", "model"], tokens, cost(0.5), agent=replace(AGENT, model="better"))
    second = await played(root, tokens, cost(0.75), conversation=first.conversation, spent=first.usage)

    assert results(first)[0] == "better"
    assert (second.said, second.conversation) == ("[null, null]", first.conversation)
    assert (first.usage, second.usage) == (Usage(5, 2, 0.5), Usage(5, 2, 0.25))


async def test_a_session_that_cannot_be_loaded_here_is_lost(root, tmp_path):
    forgetful = replace(AGENT, command=[*AGENT.command, "--forgetful"])
    for agent, session, folder in [(AGENT, "unknown", root), (AGENT, "known", tmp_path), (forgetful, "known", root)]:
        result = await played(root, agent=agent, conversation=tied(session, folder).id)
        assert result.outcome.kind == "lost_conversation"


@pytest.mark.parametrize(
    ("step", "kind", "words"),
    [
        (["fail", -32000, "Authentication required"], "no_login", "To log in"),
        (["fail", 429, "Slow down, and try again in 2 minutes"], "limit", "Slow down"),
        (["value", "cut"], "crashed", "max tokens"),
        (["shell", "echo Oops >&2; kill -9 $PPID"], "crashed", "signal 9 (Killed): Oops"),
    ],
)
async def test_failures(step, kind, words, root):
    failure = (await played(root, step)).outcome
    assert failure.kind == kind and words in failure.message
    assert bool(failure.resets_at) == (kind == "limit")


async def test_a_program_that_speaks_something_else(stub, root):
    assert "Usage: stub" in (await asked(stub("echo 'Usage: stub'; exit 2", "acp"), root)).outcome.message
    assert (await asked(stub("sleep 600", "acp"), root, idle_timeout=0.1)).outcome.kind == "silent"
    nonsense = stub("""read _; echo '{"jsonrpc": "2.0", "id": 0, "result": 3}'; sleep 600""", "acp")
    assert "does not follow" in (await asked(nonsense, root)).outcome.message


@pytest.mark.parametrize("cancelled", [False, True])
async def test_nothing_that_it_started_is_left(cancelled, root, monkeypatch):
    monkeypatch.setattr(tree, "GRACE_SECONDS", 0.3)
    stubborn = "setsid sh -c 'trap \"\" TERM HUP; echo $$ > pid; exec sleep 600' &"
    wait = "wait" if cancelled else "until test -s pid; do sleep 0.01; done"
    step = asyncio.create_task(played(root, ["shell", f"{stubborn} {wait}"]))
    pid = await pid_in(root / "pid")
    if cancelled:
        step.cancel()
    await asyncio.wait([step])
    assert step.cancelled() == cancelled and not is_alive(pid)


async def test_health_comes_from_the_handshake(stub):
    assert await examine(AGENT, dict(os.environ)) == Health("1.2.3")
    assert "code 3" in (await examine(stub("exit 3", "acp"), dict(os.environ))).problem
