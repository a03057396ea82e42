"""The audit trail and the structured log."""

import asyncio
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from aicode.config.paths import data_folder
from aicode.engines.agents.interface import Refused, Text, ToolCall
from aicode.engines.control import branching, planning, requests, steering, taking
from aicode.engines.control.history import History
from aicode.engines.runs import logfile
from aicode.engines.runs.discretion import Discretion
from aicode.engines.runs.events import Say, Started
from aicode.engines.runs.journal import open_journal
from aicode.engines.runs.log import Log
from aicode.engines.runs.state import Question
from aicode.engines.workspace.checkout import Checkout
from tests.reports.past import report
from tests.support.project import wait_until

KEY, PASTED = "the key in the environment", "ghp_" + "aB3dE" * 7 + "x"


async def test_a_run_leaves_its_whole_story_and_no_secret(quick, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", KEY)
    monkeypatch.chdir(quick.root)
    quick.configure(checks=[{"name": "tests", "run": f"echo '$ fake'; : {PASTED}"}], hooks={"run_end": "true"})
    quick.git("config", "user.name", "Tester"), quick.git("config", "user.email", "tester@example.invalid")
    checkout = Checkout.around(quick.root)
    async with open_journal() as journal:
        await planning.grant(journal, checkout, planning.whole_consent(checkout, []))
        run = await requests.start(journal, checkout, requests.RunRequest(task=f"fix {KEY}", workflow="quick"))
        await asyncio.to_thread(wait_until, lambda: not quick.processes())
        await steering.say(journal, checkout, run, "log in with password=hunter2x9")
        await asyncio.to_thread(wait_until, lambda: not quick.processes())
        await taking.apply(journal, checkout, run)
        await taking.undo(journal, checkout, run)
        await branching.branch(journal, checkout, run, "fix", None, force=False)
        await taking.discard(journal, run)
        await journal.forget(checkout.project, "trust")
    trail = (await report("audit", "--json"))["audit"][::-1]
    story = "trust start agent check verified hook say resume agent verified hook apply undo branch discard revoke"
    assert [deed["action"] for deed in trail] == story.split()
    details = {deed["action"]: deed["detail"] for deed in trail}
    assert details["start"] == "quick: fix [redacted:MY_API_KEY]"
    assert (details["apply"], details["check"]) == ("calc.py", "echo '$ fake'; : ghp_[masked]")
    approvals = await report("audit", "--kind", "approval", "-n", "1", "--json")
    assert [deed["action"] for deed in approvals["audit"]] == ["revoke"]
    log = logfile.log_path().read_text()
    events = [json.loads(line)["event"] for line in log.splitlines()]
    assert [event for event in events if event != "step.done"] == [f"{it['kind']}.{it['action']}" for it in trail]
    assert "step.done" in events
    assert not [secret for secret in (KEY, PASTED, "hunter2x9") if secret in log + str(trail)]
    assert logfile.log_path().stat().st_mode & 0o777 == 0o600


async def test_approvals_and_the_commands_of_agents_are_told_apart(recorder):
    journal = recorder.journal
    state = await recorder.run("running", question=Question("May it push?", yes_or_no=True))
    await journal.post(state.id, Say("no"))
    await journal.post(state.id, Say("Go on", allow=["make"]))
    log = Log(journal, state.id)
    events = [Started("implement", "a", "agent"), Text("$ talk"), ToolCall("1", "Read", "a.py")]
    events += [ToolCall("3", "mcp__aicode-run__graph_search", "a"), ToolCall("4", "mcp__aicode-runner__start", "b")]
    for event in [*events, ToolCall("2", "Bash", "ls"), Refused("git push")]:
        await log.emit(1, event)
    await log.flush()
    state.accepted = {"terms": "someone"}
    await journal.save(state)
    assert [(deed.kind, deed.action, deed.detail) for deed in await journal.trail(None, state.id)][::-1][1:] == [
        ("approval", "answer", "no, to: May it push?"),
        ("approval", "allow", "make"),
        ("command", "connector", "mcp__aicode-runner__start b"),
        ("command", "shell", "ls"),
        ("command", "refused", "git push"),
        ("approval", "accept", ""),
    ]


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("API_TOKEN=abc123xyz make", "API_TOKEN=[masked] make"),
        ("db --admin-password 'two words' -v", "db --admin-password [masked] -v"),
        ("curl https://me:abc1@host.example/", "curl https://me:[masked]@host.example/"),
        ("curl -H 'Authorization: Bearer open-sesame' x", "curl -H 'Authorization: Bearer [masked]' x"),
        ('curl --header "X-Api-Key: open-sesame" x', 'curl --header "X-Api-Key: [masked]" x'),
        ("curl -s -u me:sesame x", "curl -s -u me:[masked] x"),
        ("https://host.example/mcp?key=sesame", "https://host.example/mcp?key=[masked]"),
        ('curl -H "Authorization: Bearer $KEY" -u "me:$PASS" x; docker run -u 1000:1000 x', None),
        ('API_KEY="$KEY" run max_tokens=4096 --token --quiet', None),
    ],
)
def test_a_command_line_loses_its_secrets_and_nothing_else(command, kept):
    assert Discretion().output(command) == (kept or command)


async def test_neither_trail_nor_log_can_fail_an_action(recorder):
    await recorder.journal.database.run("DROP TABLE audit")
    await recorder.run("verified")
    assert '"audit.lost"' in logfile.log_path().read_text()
    logfile.log_path().unlink()
    os.mkfifo(logfile.log_path())
    assert await recorder.journal.state((await recorder.run("failed")).id)


async def test_runs_from_before_there_was_a_trail_are_counted(recorder):
    await recorder.run("failed", ("a", "implement", 30, None))
    with closing(sqlite3.connect(data_folder() / "journal.db")) as older:
        older.executescript("DROP TABLE audit; PRAGMA user_version = 1")
    async with open_journal() as journal:
        [past] = (await History.of(journal, None)).runs
    assert past.endings == [("failed", 30)]


def test_processes_that_log_at_once_lose_no_line_to_rotation():
    script = """if True:
        import sys
        from aicode.engines.runs import logfile
        logfile.MOST_BYTES, logfile.OLD_FILES = 20_000, 50
        for number in range(400):
            logfile.write("test", number=f"{sys.argv[1]}-{number}")
    """
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0] * 3
    files = list(logfile.log_path().parent.iterdir())
    numbers = [json.loads(line)["number"] for file in files for line in file.read_text().splitlines()]
    assert (len(numbers), len(set(numbers)), len(files) > 1) == (1200, 1200, True)


def test_the_oldest_log_is_dropped(monkeypatch):
    monkeypatch.setattr(logfile, "MOST_BYTES", 1)
    for number in range(9):
        logfile.write("test", number=number)
    kept = {file.suffix: json.loads(file.read_text())["number"] for file in logfile.log_path().parent.iterdir()}
    assert kept == {".1": 8, ".2": 7, ".3": 6, ".4": 5}
