"""Any program as an agent, and the life of its processes."""

import asyncio
import hashlib
import os
import shlex
import tracemalloc

import pytest

from aicode.engines.agents.ask import ask
from aicode.engines.agents.interface import Agent, Command, Notice, Reply
from aicode.engines.processes import tree
from tests.agents.asking import asked, is_alive, pid_in, request_in

LIMITS = [
    "You've hit your 5-hour limit · resets 11:48am (UTC)",
    "You've hit your limit · resets 2pm (Asia/Shanghai)",
    "You're out of extra usage · resets 5pm (America/Los_Angeles)",
    "Claude usage limit reached. Your limit will reset at 8pm (America/Los_Angeles).",
    "You’ve hit your usage limit. Upgrade to Pro or try again at 11:49 AM.",
    "You have exhausted your daily quota on this model.",
    "You have exhausted your capacity on this model. Your quota will reset after 5s.",
    "You've reached your weekly rate limit. Please wait for your limit to reset on April 20, 2026 at 2:00 AM",
    "Free usage exceeded, subscribe to Go",
    "Usage limit reached. It will reset in 2 hours",
]
PROSE = [
    "I added a test for the message: You've hit your usage limit.",
    "You've hit your usage limit is now shown when the rate limit is exceeded.",
    "The client now retries on 429 Too Many Requests and 401 Unauthorized.",
]
STUBBORN = "sh -c 'trap \"\" TERM HUP; echo $$ > pid; exec sleep 600' &"


@pytest.fixture(autouse=True)
def short_grace(monkeypatch):
    monkeypatch.setattr(tree, "GRACE_SECONDS", 0.3)


async def test_stdout_is_the_reply_and_stderr_is_notices(stub, root):
    agent = stub('test -t 1 && echo "$(cat) $STEP in $PWD"; printf careful >&2')
    result = await asked(agent, root, prompt="/hé", env={**os.environ, "STEP": "review", "PWD": "/"})
    assert result.outcome == Reply(f"/hé review in {root}")
    assert result.events[0] == Command(shlex.join(agent.command))
    assert result.said == f"/hé review in {root}\n"
    assert result.of(Notice) == [Notice("careful")]


async def test_a_large_prompt_reaches_a_late_reader_whole(stub, root):
    prompt = "é\r\n\x03\x04" * 500_000
    script = "import hashlib, sys, time; time.sleep(0.2); print(hashlib.sha256(sys.stdin.buffer.read()).hexdigest())"
    result = await asked(stub(script, python=True), root, prompt=prompt)
    assert result.outcome == Reply(hashlib.sha256(prompt.encode()).hexdigest())


@pytest.mark.parametrize("code", [0, 1])
@pytest.mark.parametrize("message", LIMITS)
async def test_a_limit_message_is_a_limit_whatever_the_exit_code(message, code, stub, root):
    result = await asked(stub(f"echo {shlex.quote(message)}; exit {code}"), root)
    assert (result.outcome.kind, result.outcome.message) == ("limit", message)
    assert bool(result.outcome.resets_at) == ("reset" in message or "try again" in message) or "2026" in message


@pytest.mark.parametrize("prose", PROSE)
async def test_prose_about_limits_is_not_one(prose, stub, root):
    assert (await asked(stub(f"echo {shlex.quote(prose)}"), root)).outcome == Reply(prose)
    assert (await asked(stub(f"echo {shlex.quote(prose)}; exit 1"), root)).outcome.kind == "crashed"


@pytest.mark.parametrize(
    ("script", "kind", "words"),
    [
        ("echo 'Not logged in · Please run /login'; exit 1", "no_login", "To log in"),
        ("echo 'request failed: 401 Unauthorized' >&2; exit 1", "no_login", "401"),
        ("echo 'Error: 503 Service Unavailable'; exit 1", "transient", "503"),
        ("echo 'File \"a.py\", line 429' >&2; exit 3", "crashed", "code 3: File"),
        ("kill -9 $$", "crashed", "signal 9"),
    ],
)
async def test_an_exit_is_explained(script, kind, words, stub, root):
    failure = (await asked(stub(script), root)).outcome
    assert failure.kind == kind and words in failure.message


async def test_a_program_that_cannot_start(stub, root, tmp_path):
    broken = tmp_path / "broken"
    broken.write_text("#!/no/such/interpreter\n")
    broken.chmod(0o755)
    for command in (["/no/such/program"], [str(tmp_path)], [str(broken)], ["/bin/sh", "\0"]):
        failure = (await asked(Agent("a", "command", command), root)).outcome
        assert failure.kind == "crashed" and failure.message.startswith("Could not start")
    assert "Could not start" in (await asked(stub("true"), root, cwd=root / "gone")).outcome.message


async def test_silence_and_overtime(stub, root):
    assert (await asked(stub("sleep 600"), root, idle_timeout=0.1)).outcome.kind == "silent"
    assert (await asked(stub("yes", timeout=0.2), root)).outcome.kind == "timeout"


async def test_a_step_ends_with_the_agent_whatever_its_children_hold_open(stub, root):
    result = await asked(stub(f"{STUBBORN}\nuntil test -s pid; do sleep 0.01; done; echo done"), root)
    assert result.outcome == Reply("done")
    assert not is_alive(await pid_in(root / "pid"))


async def test_a_cancel_ends_a_grandchild_that_ignores_signals(stub, root):
    step = asyncio.create_task(asked(stub(f"{STUBBORN}\nwait"), root))
    pid = await pid_in(root / "pid")
    step.cancel()
    with pytest.raises(asyncio.CancelledError):
        await step
    assert not is_alive(pid)


@pytest.mark.parametrize("backend", ["command", "codex"])
async def test_memory_stays_flat_through_one_enormous_line(backend, stub, root):
    item = '{"type": "item.completed", "item": {"type": "agent_message", "text": "The end."}}'
    agent = stub(f"head -c 60000000 /dev/zero | tr '\\0' x; echo '\n{item}\n{{\"type\": \"turn.completed\"}}'", backend)

    async def drop(event):
        pass

    tracemalloc.start()
    try:
        reply = await ask(agent, request_in(root), drop)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "The end." in reply.text
    assert peak < 30_000_000
