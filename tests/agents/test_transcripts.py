"""Recorded output of the real CLIs, replayed by a stub on a terminal."""

import json
import re
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aicode.engines.agents import watchdog
from aicode.engines.agents.backend import Retry
from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.claude.output import Claude
from aicode.engines.agents.codex.output import Codex
from aicode.engines.agents.conversations import tied
from aicode.engines.agents.copilot.output import Copilot
from aicode.engines.agents.gemini.output import Gemini
from aicode.engines.agents.interface import (
    Agent,
    Command,
    Conversation,
    Failure,
    Notice,
    Reply,
    ToolCall,
    ToolResult,
    Usage,
)
from aicode.engines.agents.opencode.output import OpenCode
from tests.agents.asking import asked, request_in

TRANSCRIPTS = Path(__file__).parent.parent / "rig" / "transcripts"
RECORDED = {"claude": Claude, "codex": Codex, "gemini": Gemini, "copilot": Copilot, "opencode": OpenCode}
each_cli = pytest.mark.parametrize("cli", RECORDED)


def recorded(cli, case):
    return (TRANSCRIPTS / cli / f"{case}.jsonl").read_bytes().decode().split("\n")


@pytest.fixture
def replay(stub, tmp_path):
    def make(cli, lines, then=""):
        """Events go to stdout and the rest to stderr, as they did before one terminal recorded both."""
        texts = [line if isinstance(line, str) else json.dumps(line) for line in lines]
        (tmp_path / "out").write_text("".join(f"{text}\n" for text in texts if text.startswith("{")))
        (tmp_path / "err").write_text("".join(f"{text}\n" for text in texts if not text.startswith("{")))
        return stub(f"cat {tmp_path}/err >&2; cat {tmp_path}/out; {then}", cli, timeout=20)

    return make


@each_cli
async def test_an_edit(cli, replay, root):
    result = await asked(replay(cli, recorded(cli, "edit")), root)
    assert result.outcome == Reply("All done here.")
    assert result.said == "Writing the file.All done here."
    assert [type(event) for event in result.events[:2]] == [Command, Conversation]
    write, test = result.of(ToolCall)
    assert write.detail.endswith("hello.py") and "python3 -m unittest -q" in test.detail
    assert [(done.id, done.ok) for done in result.of(ToolResult)] == [(write.id, True), (test.id, True)]
    assert "Ran 1 test" in result.of(ToolResult)[1].output
    if cli != "copilot":  # which writes it to a file
        assert result.usage == Usage(300, 60, 0.0024 if cli == "claude" else None)
    assert result.of(Notice) == []


@each_cli
async def test_a_refused_write_is_shown(cli, replay, root):
    result = await asked(replay(cli, recorded(cli, "review")), root, edits=False)
    assert result.outcome == Reply("Review finished.")
    if cli == "codex":
        assert "patch rejected" in result.of(Notice)[0].text
        assert result.said == "Writing the file.\n\nReview finished."
    else:
        assert [done.ok for done in result.of(ToolResult)] == [False, False]


@each_cli
async def test_usage_after_a_resume_is_this_requests_alone(cli, replay, root):
    spent = Usage(100, 20, 0.0008 if cli == "claude" else None)
    totals = json.dumps({"modelMetrics": {"m": {"usage": {"inputTokens": 200, "outputTokens": 40}}}})
    agent = replay(cli, recorded(cli, "resume"), f"cd ../scratch-*; echo '{totals}' > usage.json")
    result = await asked(agent, root, conversation=tied("earlier", root).id, spent=spent)
    assert result.of(Usage) == [spent]


@each_cli
@pytest.mark.parametrize(
    ("case", "kind"),
    [("no-login", "no_login"), ("401", "no_login"), ("usage-limit", "limit"), ("429", "limit"), ("5xx", "transient")],
)
async def test_failures_are_classified_though_the_exit_code_is_zero(cli, case, kind, replay, root):
    failure = (await asked(replay(cli, recorded(cli, case)), root)).outcome
    assert failure.kind == kind
    assert "\n" not in failure.message
    assert (CLIS[cli].login in failure.message) == (kind == "no_login")
    assert bool(failure.resets_at) == (case == "usage-limit" and cli in ("claude", "codex", "opencode"))
    assert (cli, case) != ("claude", "usage-limit") or failure.resets_at == 1798890536


@pytest.mark.parametrize("cli", ["claude", "codex", "copilot"])
async def test_the_first_401_ends_the_step(cli, replay, root):
    lines = recorded(cli, "401")
    first = next(index for index, line in enumerate(lines) if re.search(r"\b401\b", line))
    assert (await asked(replay(cli, lines[: first + 1], "sleep 60"), root)).outcome.kind == "no_login"


async def test_a_usage_limit_is_not_retried(replay, root):
    line = "Attempt 1 failed: You have exhausted your capacity on this model. Your quota will reset after 5s."
    failure = (await asked(replay("gemini", [line], "sleep 60"), root)).outcome
    assert failure.kind == "limit" and failure.resets_at


@pytest.mark.parametrize("delays", [[3.5, 13, 26], [6.5, 13, 26], [0.2 * 2**n for n in range(9)], [3] * 9, [12, 12]])
@pytest.mark.parametrize("stated", [False, True])
def test_ten_seconds_of_patience_end_within_fifteen(delays, stated, root, monkeypatch):
    now = 0
    monkeypatch.setattr(watchdog, "time", SimpleNamespace(monotonic=lambda: now, time=lambda: now))
    dog = watchdog.Watchdog(Agent("a", "gemini", ["a"]), request_in(root, retry_timeout=10))
    for delay in delays:
        dog.see(Retry(Failure("transient", "Down."), delay * stated))
        now += 0 if dog.outcome else delay
    assert dog.outcome.kind == "transient" and now < 14


async def test_retrying_is_given_up_on_unless_there_is_progress(stub, root):
    retry = json.dumps({"type": "error", "message": "Reconnecting... 1/5 (something new)"})
    progress = json.dumps({"type": "item.completed", "item": {"type": "reasoning"}})
    stuck = stub(f"while echo '{retry}'; do sleep 0.05; done", "codex")
    assert (await asked(stuck, root, retry_timeout=0.2)).outcome.kind == "transient"
    working = f"for i in 1 2 3; do echo '{retry}\n{progress}'; sleep 0.15; done; cat {TRANSCRIPTS}/codex/edit.jsonl"
    assert (await asked(stub(working, "codex"), root, retry_timeout=0.2)).outcome == Reply("All done here.")


async def test_a_retry_that_is_hours_away_is_not_waited_for(replay, root):
    retry = {"type": "system", "subtype": "api_retry", "error_status": 429, "retry_delay_ms": 10_800_000}
    failure = (await asked(replay("claude", [retry], "sleep 60"), root)).outcome
    assert failure.kind == "limit" and failure.resets_at > time.time() + 10_000


@pytest.mark.parametrize("limit", [{"status": "allowed"}, {"status": "rejected", "isUsingOverage": True}])
async def test_neither_a_harmless_limit_event_nor_prose_is_a_limit(limit, replay, root):
    prose = "You've hit your limit · resets 2pm"
    lines = [{"type": "rate_limit_event", "rate_limit_info": limit}, {"type": "result", "result": prose}]
    assert (await asked(replay("claude", lines), root)).outcome == Reply(prose)


@each_cli
async def test_a_stream_that_stops_short_is_a_failure(cli, replay, root):
    failure = (await asked(replay(cli, recorded(cli, "edit")[:-2]), root)).outcome
    assert failure.kind == "crashed" and failure.message.startswith("Exited without a result")


@each_cli
async def test_output_that_does_not_parse_is_named(cli, stub, root):
    failure = (await asked(stub("test $1 = --version && echo 99.1.0 || echo 'I did it.'", cli), root)).outcome
    assert all(words in failure.message for words in ("could not be parsed", "99.1.0", CLIS[cli].tested_version))


async def test_aiders_reports(replay, root, home):
    def aider(case):
        agent = replay("aider", recorded("aider", case))
        (home / "bin/python").write_text(Path(agent.command[0]).read_text())
        (home / "bin/python").chmod(0o755)
        return agent

    edit = await asked(aider("edit"), root)
    assert edit.outcome == Reply(edit.said.strip()) and edit.said.startswith("Writing the file.")
    assert [call.detail for call in edit.of(ToolCall)] == ["hello.py"] and edit.usage.cost_usd > 0
    assert Path(edit.conversation).parent == root.parent
    failure = (await asked(aider("usage-limit"), root)).outcome
    assert failure.kind == "limit" and failure.resets_at > time.time() + 10_000


async def test_an_aider_that_has_changed_inside_is_named_and_not_run(home, root):
    (home / "bin/aider").write_text("#!/bin/sh\necho aider 99.1.0\n")
    (home / "bin/aider").chmod(0o755)
    (home / "bin/python").symlink_to(sys.executable)
    failure = (await asked(Agent("aider", "aider", [str(home / "bin/aider")]), root)).outcome
    assert all(words in failure.message for words in ("Aider 99.1.0", CLIS["aider"].tested_version))


async def test_a_cli_that_lingers_after_its_result_is_not_waited_for(replay, root, monkeypatch):
    monkeypatch.setattr(watchdog, "SECONDS_AFTER_REPLY", 0.1)
    result = await asked(replay("codex", recorded("codex", "edit"), "sleep 600"), root)
    assert result.outcome == Reply("All done here.")


async def test_an_agent_with_a_tool_running_is_not_silent(stub, root):
    transcript = TRANSCRIPTS / "codex/edit.jsonl"
    in_a_tool = stub(f"head -n 6 {transcript}; sleep 1; tail -n 3 {transcript}", "codex")
    assert (await asked(in_a_tool, root, idle_timeout=0.5)).outcome == Reply("All done here.")
    after_it = stub(f"head -n 7 {transcript}; sleep 60", "codex")
    assert (await asked(after_it, root, idle_timeout=0.5)).outcome.kind == "silent"


async def test_tool_events_are_capped_and_hold_only_valid_text(replay, root):
    item = {"id": "1", "type": "command_execution", "command": "x" * 99_000, "aggregated_output": "\ud83d" * 99_000}
    result = await asked(replay("codex", [{"type": "item.completed", "item": item}]), root)
    assert len(result.of(ToolCall)[0].detail) < 4100
    assert len(result.of(ToolResult)[0].output.encode()) < 4100


ODD = st.sampled_from([None, True, -1, 1e999, float("nan"), 10**400, "", "\ud800", [], [None], [[]], {}, {"text": 1}])


def damaged(value, data):
    if not (isinstance(value, dict | list) and value) or data.draw(st.integers(0, 5)) == 0:
        return data.draw(ODD)
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    copy[key] = damaged(value[key], data)
    return copy


@pytest.mark.parametrize(("cli", "backend"), RECORDED.items())
def test_oddly_typed_events_never_raise(cli, backend, root):
    lines = [line for case in ("edit", "usage-limit", "401") for line in recorded(cli, case) if line.startswith("{")]
    request = request_in(root)

    @settings(max_examples=80)
    @given(st.sampled_from([json.loads(line) for line in lines]), st.data())
    def check(event, data):
        reader = backend(Agent(cli, cli, [cli]), request)
        text = json.dumps(damaged(event, data))
        for signal in reader.read("out", f"{text}\n{text[:-3]}\n{'[' * 5000}\n"):
            assert "\\ud800" not in repr(signal)
        assert reader.exited(1).kind

    check()
